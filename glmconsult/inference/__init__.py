"""From estimates to covariances, intervals and tests."""

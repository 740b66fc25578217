"""Models with terms that differ by group."""

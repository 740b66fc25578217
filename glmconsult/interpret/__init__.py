"""From a fit to estimates on both scales, and the sentences that explain them."""

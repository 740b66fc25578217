"""From a fit to findings about it, and the repairs that keep its intervals right."""

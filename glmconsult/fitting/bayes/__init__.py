"""Priors, and draws from the posterior."""

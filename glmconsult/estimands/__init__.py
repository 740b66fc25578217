"""Levels, effects, contrasts, landmarks and measures of fit: numbers only."""

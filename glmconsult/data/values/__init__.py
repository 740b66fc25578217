"""Cells as numbers, dates or levels."""

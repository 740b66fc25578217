"""Reports for LaTeX."""

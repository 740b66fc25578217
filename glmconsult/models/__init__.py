"""Links, pdfs, the table of cells, and fitting."""

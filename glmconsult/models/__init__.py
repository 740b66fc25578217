"""Links, pdfs, the table of cells, and the likelihood."""

"""From a file or a frame to a table of typed columns, and a guess at each column's scale."""

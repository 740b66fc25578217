"""From a request and a table to the rows, terms and matrix of a model."""

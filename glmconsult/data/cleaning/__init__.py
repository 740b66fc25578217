"""What people add to a table that is not data: titles, notes, totals, marks and slips."""

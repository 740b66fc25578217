"""What a column's name and values suggest: its scale, its order and its reference."""

"""Many analyses from one plan."""

"""What a report holds and in which order, whatever its format."""

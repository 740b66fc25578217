"""Conditions and arithmetic over columns. They are parsed, and never run as code."""

"""Delimited text, and plain text with one value a line."""

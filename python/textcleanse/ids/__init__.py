"""Finds the columns that hold IDs, and their formats."""

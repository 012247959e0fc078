"""Finds the rows of two tables that belong together."""

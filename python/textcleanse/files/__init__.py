"""Runs recipes and joins on files."""

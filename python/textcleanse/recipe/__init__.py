"""Recipes: rules that cleanse tables, records and files alike."""

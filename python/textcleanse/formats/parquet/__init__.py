"""Parquet. Only the columns that a recipe touches are decoded; the others are copied as they are encoded."""

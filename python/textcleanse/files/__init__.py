"""Cleanses files, changing only the chosen values."""

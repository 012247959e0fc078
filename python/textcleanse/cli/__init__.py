"""The `textcleanse` command."""

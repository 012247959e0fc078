"""Looks at data without changing it: profiles, previews and suggested recipes."""

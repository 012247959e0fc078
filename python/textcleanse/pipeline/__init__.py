"""Chains of operations, on either engine."""

"""Predict every row from what was known by then, with intervals."""

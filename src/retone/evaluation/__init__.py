"""Measures the product. Needs the `train` extra."""

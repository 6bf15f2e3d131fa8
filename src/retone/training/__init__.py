"""Builds the trained models. Needs the `train` extra."""

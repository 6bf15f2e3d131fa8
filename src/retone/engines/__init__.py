"""Engines propose candidates. They check and rank nothing."""

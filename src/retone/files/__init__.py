"""Runs a command over a whole file. Start at `process.py`."""

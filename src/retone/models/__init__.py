"""Loading, converting and running the trained models, without torch."""

"""A model's answers on held-out rows, in detail."""

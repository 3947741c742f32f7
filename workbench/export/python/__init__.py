"""A model as a Python module."""

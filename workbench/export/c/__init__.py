"""A table model as one C file."""

"""The panels for pictures."""

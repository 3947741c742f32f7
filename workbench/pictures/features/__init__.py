"""From pixels to what networks read."""

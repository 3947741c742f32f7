"""From a table's columns to what networks read."""

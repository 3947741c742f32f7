"""Array operators from which methods are built."""

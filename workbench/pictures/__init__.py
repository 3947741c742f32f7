"""Pictures, from a folder to features."""

"""Model and project files."""

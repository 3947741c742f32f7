"""The panels for hard and soft samples."""

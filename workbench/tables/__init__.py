"""Tables, from a file to features."""

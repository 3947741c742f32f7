"""From a file, the clipboard or the network to a table."""

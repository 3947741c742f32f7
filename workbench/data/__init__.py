"""Whatever a user names as data: files, folders and the bundled examples."""

"""Kept for the programs that follow the manual of 0.1.0. See `workbench.project`."""

"""Populations of networks as arrays, the inputs that they read, and their outputs."""

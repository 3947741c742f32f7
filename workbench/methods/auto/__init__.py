"""Evolve how each network is trained, not its weights: gradient descent finds those."""

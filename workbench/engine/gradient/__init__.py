"""Training by gradient descent and least squares."""

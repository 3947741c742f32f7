"""Several methods on the same folds."""

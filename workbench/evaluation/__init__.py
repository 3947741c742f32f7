"""Splits, fits, scores, comparisons and inspection."""

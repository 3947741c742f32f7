"""Questions to a model of a table: what if, why, and what is best."""

"""The Explore tab: what if, why, and what is best."""

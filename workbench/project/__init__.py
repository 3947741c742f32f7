"""A user's work: its data and runs, and how a run is paused and stopped."""

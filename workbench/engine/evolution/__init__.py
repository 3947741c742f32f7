"""Selection, variation, crowding and annealing."""

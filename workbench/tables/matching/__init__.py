"""New rows, read and matched to a model's inputs."""

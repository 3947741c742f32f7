"""All that is particular to learning from hard and soft samples."""

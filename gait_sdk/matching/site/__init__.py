"""What is learned about a site's cameras: what each adds to embeddings, its floor, and whether it has moved."""

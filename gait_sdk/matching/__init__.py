"""From embeddings to decisions: is the walk usable, what did the camera add, and is the match beyond chance."""

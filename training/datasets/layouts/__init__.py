"""One module per way of laying walks out on disk."""

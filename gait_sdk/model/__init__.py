"""What a model file says about itself, and where the bundled one lies."""

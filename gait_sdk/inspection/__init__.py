"""What a pose file holds and whether it can be used, as facts and as a picture."""

"""Training: data → LUGAN → recognizer → a run folder. `run.train` is the way in."""

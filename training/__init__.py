"""Data, simulated walkers, LUGAN, the recognizer, training and evaluation."""

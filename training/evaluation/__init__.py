"""Scoring a model on a data set: walks → embeddings → matches → figures → report."""

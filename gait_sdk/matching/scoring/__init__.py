"""From evidence to a decision: centre, whiten, likelihood ratio, threshold."""

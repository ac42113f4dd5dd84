"""From a track to a decision: `quality` gates it, `evidence` describes it, `site` places it, `scoring` judges."""

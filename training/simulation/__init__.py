"""3D walkers, invented or recorded, and the virtual cameras that film them."""

from training.simulation.studio import SimulatedWalks, simulate_walks

__all__ = ["SimulatedWalks", "simulate_walks"]

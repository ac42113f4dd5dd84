"""From a walk as the estimator saw it to the clips that a network takes. Training and the runtime share this."""

from gait_sdk.prepare.clean import MIN_SECONDS, Stretch, clean_stretches, clean_walk
from gait_sdk.prepare.windows import cut_windows

__all__ = ["MIN_SECONDS", "Stretch", "clean_stretches", "clean_walk", "cut_windows"]

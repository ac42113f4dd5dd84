"""The networks. Inside them a pose is [N, 2, 17, T]: x and y, by joint, by frame."""

from training.models.config import PRESETS, ModelConfig
from training.models.gait_model import GaitModel

__all__ = ["PRESETS", "GaitModel", "ModelConfig"]

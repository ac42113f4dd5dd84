"""Running TensorRT plans. Neither TensorRT nor CUDA is imported until a plan is opened."""

from gait_sdk.engines.tensorrt.engine import TensorRTEngine

__all__ = ["TensorRTEngine"]

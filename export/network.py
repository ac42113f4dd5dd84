"""What passes from a source of weights to the steps that write and check files."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import onnx

from gait_sdk.model.info import ModelInfo


@dataclass(frozen=True)
class Network:
    graph: onnx.ModelProto
    info: ModelInfo
    reference: Callable[[np.ndarray], np.ndarray]  # clips → what every exported file must reproduce
    reference_name: str

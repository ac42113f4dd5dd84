"""What a network computes, as a few numbers that are the same on every machine."""

import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from gait_sdk.model.preparation import Preparation
from training.models import GaitModel, ModelConfig

CLIPS, PROJECTIONS = 8, 3

# A stick figure in COCO-17 order, in metres: the nose, then each left joint.
_UP = (1.62, 1.66, 1.63, 1.42, 1.13, 0.88, 0.93, 0.51, 0.08)
_OUT = (0.0, 0.03, 0.07, 0.18, 0.21, 0.22, 0.1, 0.1, 0.09)
_AHEAD = (0.1, 0.07, 0.0, 0.0, -0.02, 0.05, 0.0, 0.05, -0.04)
_SWING = (0.0, 0.0, 0.0, -0.01, -0.08, -0.18, 0.02, 0.16, 0.3)


def response(config: ModelConfig, weights: Mapping[str, Tensor] | None = None) -> np.ndarray:
    """Fixed projections of the embeddings of fixed clips, computed in fp64.

    Without `weights`, the network gets weights that depend only on their names, which leaves its code alone to decide.
    """
    clips = torch.from_numpy(_probe_clips(config.preparation))
    with _double_precision(), torch.no_grad(), torch.random.fork_rng(devices=[]):
        model = GaitModel(config)
        model.load_state_dict(weights or {name: _stand_in(name, like) for name, like in model.state_dict().items()})
        if not weights:  # half of the clips then lie outside what it has seen
            torch.optim.swa_utils.update_bn([clips[::2]], model)
        embeddings = model.eval()(clips).flatten().numpy()
    return _random("projections").standard_normal((PROJECTIONS, len(embeddings))) @ embeddings


def _probe_clips(preparation: Preparation) -> np.ndarray:
    """Walking figures from all sides, some with unsure joints, one cut short and one with a joint far astray.

    Fingerprints depend on them, so they use nothing that a later release may improve, such as the simulator.
    """
    random, window = _random("clips"), preparation.window
    joint, side = (np.arange(17) + 1) // 2, np.where(np.arange(17) % 2, 1, -1)
    up, out, ahead, swing = (np.array(table)[joint] for table in (_UP, _OUT, _AHEAD, _SWING))
    seconds = np.arange(window)[:, None] / preparation.fps
    clips = np.ones((CLIPS, window, 17, 3))
    for number, clip in enumerate(clips):
        view, step = 0.3 + 2 * np.pi * number / CLIPS, side * np.sin(random.uniform(5, 7) * seconds + number)
        x = (ahead + swing * step + 1.3 * seconds) * np.sin(view) + side * out * np.cos(view)
        points = np.stack([x, -up - 0.2 * swing * step], -1) + random.normal(0, 0.015, (17, 2))
        clip[..., :2] = 500 + random.uniform(80, 200) * (points + random.normal(0, 0.005, points.shape))
    clips[::3, ..., 2] = random.uniform(0, 1, clips[::3, ..., 2].shape) ** 4
    clips[1, window // 2, 9, :2] += 2000
    clips[2, -window // 3 :] = clips[2, -window // 3 - 1] * (1, 1, 0)
    return clips


def _stand_in(name: str, like: Tensor) -> Tensor:
    values = torch.from_numpy(_random(name).uniform(-1, 1, like.shape or 1)).reshape(like.shape)
    return values / like[0].numel() ** 0.5 if like.ndim > 1 else 0.2 * values + name.endswith("weight")


def _random(name: str) -> np.random.RandomState:
    """NumPy promises never to change this generator's streams."""
    return np.random.RandomState(zlib.crc32(name.encode()))


@contextmanager
def _double_precision() -> Iterator[None]:
    """Networks built and run inside use fp64 for everything, their constants included."""
    previous = torch.get_default_dtype()
    torch.set_default_dtype(torch.float64)
    try:
        with _Widened():
            yield
    finally:
        torch.set_default_dtype(previous)


class _Widened(TorchFunctionMode):
    """Gives fp64 where code asks for fp32, as the networks do to keep a step out of mixed precision."""

    def __torch_function__(self, func: Callable, types: Any, args: tuple = (), kwargs: dict | None = None) -> Any:
        def widened(argument: Any) -> Any:
            return torch.float64 if argument is torch.float32 else argument

        func = Tensor.double if func is Tensor.float else func
        return func(*map(widened, args), **{name: widened(value) for name, value in (kwargs or {}).items()})

"""What a pose file may not say about itself. Apart from the readers, so that commands can name it without NumPy."""

from collections.abc import Callable
from dataclasses import dataclass

from gait_sdk.video import Estimator

SKELETON_NAMES = ("coco", "h36m", "movenet")


@dataclass(frozen=True)
class ReadOptions:
    """The arguments of `read_poses`, and the options of the same names."""

    fps: float | None = None
    image_size: tuple[float, float] | None = None
    skeleton: str | None = None
    estimator: str | Estimator | None = None
    progress: Callable[[int, int], None] | None = None

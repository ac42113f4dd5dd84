"""What a pose file may not say about itself. Apart from the readers, so that commands can name it without NumPy."""

from dataclasses import dataclass

SKELETON_NAMES = ("coco", "h36m", "movenet")


@dataclass(frozen=True)
class ReadOptions:
    """The arguments of `read_poses`, and the options of the same names."""

    fps: float | None = None
    image_size: tuple[float, float] | None = None
    skeleton: str | None = None

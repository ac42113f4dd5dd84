"""Skeletons and names on one picture."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from gait_sdk.adapters.frame import make_frame
from gait_sdk.drawing.fonts import text_mask
from gait_sdk.errors import InputError
from gait_sdk.poses.skeletons import BONES

NAMED, UNKNOWN = (64, 224, 128), (255, 190, 0)
_SURE = 0.2  # the confidence from which a joint is drawn


def draw_people(
    picture: np.ndarray, keypoints: Any, names: Sequence[str | None], track_ids: Sequence[object] | None = None
) -> np.ndarray:
    """A copy of `picture`, RGB uint8 [height, width, 3], with a skeleton and a label for each person.

    `keypoints` is [people, joints, 2 or 3] in pixels. A name of None is drawn as "unknown", in another colour.
    """
    if not isinstance(picture, np.ndarray) or picture.dtype != np.uint8 or picture.shape[2:] != (3,):
        raise InputError("the picture must be a uint8 array of the shape [height, width, 3]")
    people = make_frame(keypoints).keypoints
    track_ids = [None] * len(people) if track_ids is None else track_ids
    if not len(people) == len(names) == len(track_ids):
        raise InputError(f"there are {len(people)} people, {len(names)} names and {len(track_ids)} track ids")
    image = Image.fromarray(picture)
    pen, size = ImageDraw.Draw(image), max(12, min(image.size) // 24)
    colours = [UNKNOWN if name is None else NAMED for name in names]
    for pose, colour in zip(people.tolist(), colours, strict=True):
        for one, other in ((pose[a], pose[b]) for a, b in BONES):
            if min(one[2], other[2]) >= _SURE:
                pen.line([*one[:2], *other[:2]], colour, max(1, size // 7))
    for pose, name, track, colour in zip(people, names, track_ids, colours, strict=True):
        if len(joints := pose[pose[:, 2] > 0, :2]):
            label = text_mask(("" if track is None else f"{track}: ") + ("unknown" if name is None else name), size)
            left = round(max(0, min(joints[:, 0].mean() - label.width / 2, image.width - label.width)))
            top = round(max(0, min(joints[:, 1].min() - size - label.height, image.height - label.height)))
            image.paste(colour, (left, top, left + label.width, top + label.height))
            image.paste((0, 0, 0), (left, top), label)
    return np.array(image)

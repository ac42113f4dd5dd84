"""Finding the COCO joints among a file's own: by name, by count, or by which reading makes a body."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from gait_sdk.errors import InputError
from gait_sdk.poses.anatomy import FITS, misfit, sample
from gait_sdk.poses.skeletons import COCO_JOINTS, FACE, SKELETONS, is_depth, to_coco

NEEDED = COCO_JOINTS[FACE.stop :]  # the limbs; a walk can do without the face
# With the skeletons that only add points to another: Halpe's two, and rtmlib's feet and whole body in OpenPose order.
_ORDERS = SKELETONS | {count: SKELETONS[base] for count, base in {26: 17, 136: 17, 27: 18, 134: 18}.items()}
_MAX_BEFORE, _MAX_AFTER = 8, 6  # numbers beside a pose, such as its frame, box and score


def wrong_joints(found: str) -> InputError:
    return InputError(
        f"not a human body skeleton: found {found}. Needed: {', '.join(NEEDED)}, by name or as a skeleton of "
        "17 (COCO), 18 or 25 (OpenPose), 26 or 136 (Halpe), 33 (MediaPipe) or 133 (COCO-WholeBody) joints"
    )


def pick_joints(poses: np.ndarray, positions: Sequence[int] | None = None) -> np.ndarray:
    """[..., J, 2 or 3] → float32 [..., 17, 3]. A position of -1 is a joint that is not there."""
    if positions is None:
        if poses.shape[-2] not in _ORDERS:
            raise wrong_joints(f"{poses.shape[-2]} unnamed joints")
        positions = _ORDERS[poses.shape[-2]]
        poses = poses[..., :2] if is_depth(poses[..., 2:]) else poses
    coco = to_coco(poses if list(positions) == list(range(poses.shape[-2])) else poses[..., positions, :])
    if min(positions) < 0:
        coco[..., np.array(positions) < 0, :] = 0
    return coco


def coco_joints(known: dict[str, str], keys: Sequence[str], poses: np.ndarray) -> list[str | None] | None:
    """The key of each COCO joint in a file, or None if it lacks a limb. `poses` [N, len(keys), 2 or 3] are a sample.

    `known` gives the keys by COCO name or by number. Numbers count from 0 or 1. If some are left out, or more follow,
    the skeleton is the one that makes a body.
    """
    if known.keys() >= set(NEEDED):
        return list(map(known.get, COCO_JOINTS))
    numbers = sorted(int(joint) for joint in known if joint.isdigit())
    is_unbroken = bool(numbers) and numbers[0] <= 1 and len(numbers) == numbers[-1] - numbers[0] + 1
    if is_unbroken and len(numbers) in _ORDERS:
        return [known[str(numbers[position])] for position in _ORDERS[len(numbers)]]
    fits = []
    for (count, order), start in product(SKELETONS.items(), (0, 1)):
        wanted = [known.get(str(start + position)) for position in order]
        if None not in wanted[FACE.stop :] and start <= numbers[0]:
            if is_unbroken and len(numbers) < count - 1:
                wanted[FACE] = [None] * FACE.stop  # a shorter skeleton shares the limbs at most
            places = [keys.index(key) if key in keys else -1 for key in wanted]
            fits.append((misfit(pick_joints(sample(poses)[..., :2], places)), wanted))
    return min((fit for fit in fits if fit[0] < FITS), key=lambda fit: fit[0], default=(0, None))[1]


def split_flat(values: np.ndarray) -> tuple[int, int, int, bool]:
    """For rows [N, W] of bare numbers: how many come before the pose, its joints, and the values of each joint.

    MediaPipe's may go on with the face and hands. Last comes whether that makes a body: if none does, the
    length alone decides.
    """
    width, rows = values.shape[1], sample(values[np.isfinite(values).mean(axis=1) > 0.5])
    readings = [
        (width - count * size, (before, count, size))
        for size in (3, 2, 4)
        for count in _ORDERS
        for before in range(_MAX_BEFORE + 1)
        if 0 <= width - count * size - before <= (width if (before, count, size) == (0, 33, 4) else _MAX_AFTER)
    ]
    fits = []
    for extra, (before, count, size) in sorted(readings, key=lambda reading: reading[0]):
        points = rows[:, before : before + count * size].reshape(len(rows), count, size)[..., :2]
        orders = (points, points[..., ::-1]) if size == 3 else (points,)  # MoveNet's triples have y first
        fits.append((np.fmin.reduce([misfit(pick_joints(each)) for each in orders]), (before, count, size)))
        if fits[-1][0] < FITS and not extra:
            break
    if fits := [fit for fit in fits if fit[0] < FITS]:
        return *min(fits, key=lambda fit: round(fit[0], 3))[1], True
    if exact := [reading for extra, reading in readings if not extra]:
        return *exact[0], False
    if not len(rows) and width >= 34:
        return 0, 17, 2, False  # no one is in them
    raise wrong_joints(f"{width} numbers a pose" if width % 3 else f"{width // 3} unnamed joints")

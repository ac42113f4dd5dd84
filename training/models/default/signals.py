"""The signals that the part heads' statistics are taken of: coordinates and lengths of vectors on the body.

A signal is named `vector.kind`. The kinds are `x` and `y`, `z` across the body in generated views, `length`, and `a`
and `b`, the cosine and sine of the doubled angle times the length, which do not change when left and right are swapped.
"""

import torch
from torch import Tensor

FRAME_STEP = 2  # the networks read every second frame

ARMS, LEGS, HEAD, TRUNK = "arms", "legs", "head", "trunk"


def vectors(sides: bool) -> dict[str, tuple[str, Tensor]]:
    """Each vector's part of the body, and its weights on the joints. `sides` adds each arm's own bones.

    A limb's name stands for the mean of both, and a gap runs from the left one to the right.
    """
    joint = torch.eye(17)
    ears, shoulders, elbows, wrists, hips, knees, ankles = joint[3:].split(2)
    arms = {"upper_arm": elbows - shoulders, "forearm": wrists - elbows}
    legs = {"thigh": knees - hips, "shin": ankles - knees}
    table = {
        "shoulders": (TRUNK, shoulders[1] - shoulders[0]),
        "hips": (TRUNK, hips[1] - hips[0]),
        "spine": (TRUNK, (shoulders - hips).mean(0)),
        "ears": (HEAD, ears[1] - ears[0]),
        "neck": (HEAD, (ears - shoulders).mean(0)),
        "gaze": (HEAD, joint[0] - ears.mean(0)),
    }
    for part, limbs, ends in (
        (ARMS, arms, {"elbows": elbows, "wrists": wrists}),
        (LEGS, legs, {"knees": knees, "ankles": ankles}),
    ):
        table |= {name: (part, pair.mean(0)) for name, pair in limbs.items()}
        table |= {f"{name}_gap": (part, pair[1] - pair[0]) for name, pair in limbs.items()}
        table |= {name: (part, pair[1] - pair[0]) for name, pair in ends.items()}
    if sides:
        table |= {f"{name}_{side}": (ARMS, pair[side]) for name, pair in arms.items() for side in (0, 1)}
    return table


# Groups of signals whose correlations, at once and a moment apart, give the shape and timing of a movement.
# Those of the arms and trunk include two of the legs, as a clock.
_CLOCK = "thigh_gap.x shin_gap.y"
SOURCE_GROUPS = {
    "steps": "thigh_gap.x shin_gap.x thigh_gap.y shin_gap.y thigh.x shin.x thigh.y shin.y",
    "strides": "ankles.length knees.length ankles.b knees.b thigh_gap.b thigh.x shin.x thigh.y shin.y",
    "swing": f"upper_arm_gap.x forearm_gap.x upper_arm_gap.y forearm_gap.y upper_arm.x forearm.x forearm.y {_CLOCK}",
    "sway": f"shoulders.x hips.x shoulders.y hips.y spine.x {_CLOCK}",
}
GENERATED_GROUPS = {
    "steps": "thigh_gap.x shin_gap.x shin_gap.y thigh.z shin.z thigh.x shin.x shin.y",
    "sway": f"shoulders.x hips.x shoulders.y hips.y spine.z {_CLOCK}",
}

# The signals that repeat once in a stride, and those that repeat at every step.
STRIDE_SIGNALS = "ankles.x ankles.y knees.x forearm_gap.x forearm_gap.y shoulders.x hips.y thigh_gap.y"
STEP_SIGNALS = "ankles.length knees.length shin.y shin.x thigh.x"

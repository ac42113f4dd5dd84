"""Invented people: a build and a way of walking, drawn at random and played as bone vectors."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from training.rng import Rng
from training.simulation import body

HARMONICS = 4

# Degrees at each tenth of a stride from heel strike, after the usual curves of clinical gait analysis.
THIGH_FORWARD = (22, 19, 11, 2, -7, -15, -12, 4, 18, 24)
KNEE_BEND = (5, 17, 17, 11, 8, 14, 37, 57, 50, 19)

# Trait: (mean, spread between people, change per unit of build, change per unit of vigour). Angles are in degrees.
TRAITS = {
    "steps_per_second": (1.84, 0.11, -0.01, 0.02),
    "thigh_swing": (1.08, 0.1, -0.013, 0.078),
    "thigh_offset": (-1.5, 2.9, 0, 0),
    "knee_swing": (0.97, 0.091, -0.013, 0.039),
    "knee_offset": (-3, 3.6, 0, 0),
    "thigh_out": (-1.5, 1.6, 0.39, 0),
    "shin_out": (-1, 2.1, 0.39, 0),
    "swing_leg_out": (1.5, 2.1, 0, 0),
    "arm_swing_log": (2.45, 0.47, 0, 0.26),
    "arm_imbalance": (0, 0.14, 0, 0),
    "arm_offset": (0, 4.5, 0, 0),
    "arm_lag": (0, 16, 0, 0),
    "arm_out": (11, 3, 2.3, 0),
    "elbow_offset": (20, 12, 0, 0),
    "elbow_swing_log": (-0.15, 0.52, 0, 0),
    "elbow_lag": (15, 20, 0, 0),
    "forearm_out": (3, 4.5, 1, 0),
    "forearm_crossing": (0.2, 0.26, 0, 0),
    "lean": (1, 2.9, -0.39, 0.39),
    "lean_swing": (0.8, 0.52, 0, 0.13),
    "sway": (1.3, 1, 0.26, 0),
    "shoulder_turn": (4, 2.6, 0, 0.91),
    "shoulder_drop": (1.2, 1.3, 0.13, 0),
    "pelvis_turn": (4, 2.3, 0, 0.91),
    "pelvis_drop": (2, 1.3, 0, 0),
    "neck_forward": (14, 6.5, 0.65, 0),
    "gaze_down": (14, 9.1, 0, 0),
}

# Per bone of `body`: relative spread of its length between people, and its change per unit of build.
_LENGTH_SPREAD = (0.045, 0.035, 0.04, 0.03, 0.055, 0.06, 0.035, 0.035, 0.035, 0.035, 0.025, 0.025, 0.025, 0.025)
_LENGTH_BUILD = (0.055, 0.055, 0.02, 0.025, 0, 0.01, 0.012, 0.012, 0.008, 0.008, -0.015, -0.015, -0.012, -0.012)


@dataclass(frozen=True)
class Walkers:
    traits: Tensor  # [N, trait]
    lengths: Tensor  # [N, bone]
    quirks: Tensor  # [N, (thigh, knee, arm, elbow), 2 × HARMONICS]: degrees added to the Fourier terms

    @staticmethod
    def draw(people: int, takes: int, rng: Rng, drift: float = 0.33) -> "Walkers":
        """`takes` rows per person, whose style differs by `drift` times the spread between people."""

        def personal(*shape: int, drift: float = drift) -> Tensor:
            return (rng.normal(people, 1, *shape) + drift * rng.normal(people, takes, *shape)).flatten(0, 1)

        def table(values: object) -> Tensor:
            return torch.tensor(values, device=rng.device)

        build, vigour = personal(1, drift=0), personal(1)
        mean, spread, by_build, by_vigour = table(list(TRAITS.values())).T
        traits = mean + spread * personal(len(TRAITS)) + by_build * build + by_vigour * vigour
        own = personal(body.BONES, drift=0)[:, body.TWIN]
        stature = 0.05 * personal(1, drift=0)
        lengths = (
            table(body.TYPICAL_LENGTHS) * (table(_LENGTH_SPREAD) * own + table(_LENGTH_BUILD) * build + stature).exp()
        )
        size = table([[0.9], [1.8], [0.8], [1.2]]) / torch.arange(1, HARMONICS + 1, device=rng.device).repeat(2)
        return Walkers(traits, lengths, size * personal(4, 2 * HARMONICS))

    def play(self, seconds: Tensor) -> Tensor:
        """Bones [N, T, 14, 3] at the times [N, T]."""
        trait = dict(zip(TRAITS, self.traits.T[..., None, None], strict=True))  # each [N, 1, 1]
        side = seconds.new_tensor([-1.0, 1.0])
        phase = math.pi * (trait["steps_per_second"] * seconds[..., None] + (side + 1) / 2)  # [N, T, leg]
        waves = _waves(phase)
        quirk = (waves.flatten(1, 2) @ self.quirks.mT).unflatten(1, phase.shape[1:]).unbind(-1)

        thigh = _curve(THIGH_FORWARD, waves, trait["thigh_swing"]) + trait["thigh_offset"] + quirk[0]
        knee = (_curve(KNEE_BEND, waves, trait["knee_swing"]) + trait["knee_offset"] + quirk[1]).clamp(min=-2)
        thigh_out = trait["thigh_out"] - trait["swing_leg_out"] * phase.sin()

        arm_swing = (trait["arm_swing_log"] + side * trait["arm_imbalance"]).exp()
        arm_phase = phase + math.pi + 0.2 - trait["arm_lag"].deg2rad()
        arm = trait["arm_offset"] + arm_swing * arm_phase.cos() + quirk[2]
        reach = (1 + (arm_phase - trait["elbow_lag"].deg2rad()).cos()).square() / 2
        elbow = trait["elbow_offset"] + arm_swing * trait["elbow_swing_log"].exp() * (reach - 0.5) + quirk[3]
        elbow = elbow.clamp(min=0)

        left = phase[..., :1]
        stride, stance = left.cos(), left.sin()  # 1 with the left leg in front; 1 standing on the left leg
        lean = trait["lean"] + trait["lean_swing"] * (2 * left).sin()
        directions = [
            _across(-trait["pelvis_turn"] * stride, -trait["pelvis_drop"] * stance),
            _across(trait["shoulder_turn"] * stride, trait["shoulder_drop"] * stance),
            _across(0.3 * trait["shoulder_turn"] * stride, 0 * stance),
            _hanging(180 - lean, -trait["sway"] * stance),
            _hanging(180 - lean - trait["neck_forward"], -0.3 * trait["sway"] * stance),
            _hanging(90 - trait["gaze_down"] + 0 * stride, 0 * stance),
            _hanging(arm, side * (trait["arm_out"] + 0 * arm)),
            _hanging(arm + elbow, side * (trait["forearm_out"] - trait["forearm_crossing"] * (elbow - 15))),
            _hanging(thigh, side * thigh_out),
            _hanging(thigh - knee, side * (trait["shin_out"] + 0.5 * thigh_out)),
        ]
        return torch.cat(directions, 2) * self.lengths[:, None, :, None]


def _waves(phase: Tensor) -> Tensor:
    """[...] → [..., 2 × HARMONICS]: cosines, then sines."""
    multiples = phase[..., None] * torch.arange(1, HARMONICS + 1, device=phase.device)
    return torch.cat([multiples.cos(), multiples.sin()], -1)


def _curve(samples: tuple[int, ...], waves: Tensor, swing: Tensor) -> Tensor:
    """A smooth cycle through evenly spaced samples, widened about its mean by `swing`."""
    values = waves.new_tensor(samples)
    phases = torch.arange(len(samples), device=waves.device) * (2 * math.pi / len(samples))
    return values.mean() + swing * (waves @ (values @ _waves(phases) * 2 / len(samples)))


def _hanging(forward: Tensor, right: Tensor) -> Tensor:
    """Straight down, swung forward and to the right by these degrees."""
    forward, right = forward.deg2rad(), right.deg2rad()
    return torch.stack([forward.sin() * right.cos(), -forward.cos() * right.cos(), right.sin()], -1)


def _across(forward: Tensor, up: Tensor) -> Tensor:
    """To the right, swung forward and up by these degrees."""
    forward, up = forward.deg2rad(), up.deg2rad()
    return torch.stack([forward.sin() * up.cos(), up.sin(), forward.cos() * up.cos()], -1)

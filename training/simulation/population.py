"""How people differ in build and manner: the fitted figures, and what is added to them for life outside a laboratory.

A manner is, for each side of the body, the Fourier terms of every angle, the logarithm of the arm's swing, and the
logarithm of the cadence in Froude's scaling.
"""

import functools
import json
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from training.simulation.angles import ANGLES, TERMS

FILE = Path(__file__).with_name("population.json")
SWING, CADENCE = -2, -1  # their places in a manner
CORRELATED = 0.8  # of the fitted loadings: a few dozen people show correlations that are not there

# The mean of these angles as pose estimators draw them, which is not where a laboratory puts its markers.
DRAWN_POSTURE = {"arm": -2, "elbow": 24, "arm_out": 9, "forearm_out": 4, "lean": 0.5, "neck": 14, "gaze": 14}
# Degrees of spread that people add when nobody tells them how to walk, and that they change from walk to walk.
HABITS = {"arm": 3, "elbow": 8, "forearm_out": 2, "lean": 2, "neck": 4, "gaze": 6, "thigh": 2, "knee": 2.5}
WHIMS = {"arm": 1, "elbow": 2, "lean": 0.7, "neck": 3, "gaze": 6, "head_turn": 8, "neck_sway": 1.5}
BY_GIRTH = {"arm_out": 1.8, "forearm_out": 1, "thigh_out": 0.4, "shin_out": 0.4, "lean": -0.4}  # per deviation
STOOP = {"lean": 7, "neck": 14, "gaze": 8, "knee": 6, "thigh": 4, "elbow": 8, "thigh_out": 1.5}  # in old age


class Population(NamedTuple):
    build: Tensor  # [11, 11]: a Cholesky factor, for the log length of each kind of bone and the body mass index
    mean: Tensor  # a manner, as are the next three
    by_pace: Tensor  # its change with the logarithm of speed
    spread: Tensor
    asymmetry: Tensor  # the spread of half the difference between the sides
    loadings: Tensor  # [factors, manner], in units of `spread`


def posture(degrees: Mapping[str, float], device: torch.device) -> Tensor:
    """A manner that is zero but for the means of these angles."""
    manner = torch.zeros(len(ANGLES) * TERMS + 2)
    manner[[ANGLES.index(name) * TERMS for name in degrees]] = torch.tensor([*map(float, degrees.values())])
    return manner.to(device)


@functools.cache
def population(device: torch.device) -> Population:
    fitted = Population(**{name: torch.tensor(v, device=device) for name, v in json.loads(FILE.read_text()).items()})
    drawn = posture(DRAWN_POSTURE, device)
    return fitted._replace(mean=torch.where(drawn != 0, drawn, fitted.mean), loadings=CORRELATED * fitted.loadings)

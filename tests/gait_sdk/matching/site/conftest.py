"""Embeddings with a known structure, so that these tests hold for any model."""

from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pytest

from gait_sdk.matching.walks import unit

SIZE, TRAITS, NUISANCES = 48, 12, 3


@dataclass
class Site:
    """A walk is a common part, plus the person's, the camera's, and noise that lies mostly in a few directions."""

    seed: int = 0
    camera_effect: float = 1.0
    spread: float = 0.2  # the smaller, the more alike everyone looks

    def __post_init__(self):
        self.rng = np.random.default_rng(self.seed)
        self.people = self.rng.normal(size=(2000, TRAITS))
        self.cameras = self.camera_effect * self.rng.normal(size=(20, TRAITS))

    def film(self, people, cameras, takes=1):
        rows = [(person, camera) for person in people for camera in cameras for _ in range(takes)]
        person, camera = np.array(rows).T
        traits = self.people[person] + self.cameras[camera] + 0.2 * self.rng.normal(size=(len(rows), TRAITS))
        traits[:, :NUISANCES] += 0.6 * self.rng.normal(size=(len(rows), NUISANCES))
        vectors = np.zeros((len(rows), SIZE), np.float32)
        vectors[:, 0], vectors[:, 1 : TRAITS + 1] = 1, self.spread * traits
        return SimpleNamespace(vectors=unit(vectors), cameras=list(map(str, camera)))

    @staticmethod
    def join(*parts):
        cameras = [camera for part in parts for camera in part.cameras]
        return SimpleNamespace(vectors=np.concatenate([part.vectors for part in parts]), cameras=cameras)


@pytest.fixture(scope="session")
def make_site():
    return Site

"""Batches from 2D walks, prepared as the runtime prepares them and augmented on the training device."""

import tempfile
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from gait_sdk.errors import GaitError
from gait_sdk.model.preparation import Preparation
from gait_sdk.poses.sequence import as_sequence
from gait_sdk.prepare import clean_walk
from gait_sdk.prepare.windows import take_window
from training.augment import detector
from training.augment.recipe import Recipe
from training.datasets import Skipped, WalkSet
from training.datasets.dataset import summarise
from training.rng import Rng

# As shares of the walker's height in the picture.
NOISE = 0.005
LEAN = 0.06  # radians
STRETCH = 0.04  # of the width, as from a slightly different view
BODY_HEIGHT = 1.55  # m from the ankles to the eyes, which turns the recipe's metres into pixels


class People2D:
    """The usable walks of some sets. They are cleaned once, into a nameless file that is mapped, not loaded."""

    def __init__(self, sets: Sequence[WalkSet], angles: Sequence[np.ndarray], preparation: Preparation) -> None:
        """`angles` gives each walk's view, or NaN. People of different sets are different people."""
        self.window = preparation.window
        self.skipped: list[Skipped] = []
        kept = []
        with tempfile.TemporaryFile() as file:
            for number, (walks, angle) in enumerate(zip(sets, angles, strict=True)):
                person = np.unique(walks.subject, return_inverse=True)[1] + (number << 32)
                for index in range(len(walks)):
                    try:
                        poses = clean_walk(as_sequence(walks[index]), preparation)
                    except GaitError as error:
                        self.skipped.append(Skipped(str(walks.name[index]), str(error)))
                        continue
                    file.write(poses.tobytes())
                    kept.append((len(poses), person[index], angle[index]))
            if len({person for _, person, _ in kept}) < 2:
                raise GaitError(
                    "\n".join(["training needs usable walks of two people or more", *summarise(self.skipped)])
                )
            file.flush()
            self.frames = np.asarray(np.memmap(file, np.float32, "r")).reshape(-1, 17, 3)
        self.length, person, self.angle = map(np.array, zip(*kept, strict=True))
        self.start = self.length.cumsum() - self.length
        self.person = np.unique(person, return_inverse=True)[1]
        self.people = int(self.person.max()) + 1
        self.by_person = WalksByPerson(self.person, np.arange(len(self)))

    def __len__(self) -> int:
        return len(self.length)

    def batch(self, people: int, clips: int, recipe: Recipe, rng: Rng) -> tuple[Tensor, Tensor]:
        """Poses [people × clips, window, 17, 3] of different people, and their labels."""
        random = host_random(rng)
        person = np.repeat(random.choice(self.people, people, replace=False), clips)
        poses = self.crop(self.by_person.pick(person, random), random, rng.device)
        return _varied(poses, recipe, rng), torch.from_numpy(person).to(rng.device)

    def plain_batch(self, walks: int, copies: int, rng: Rng) -> tuple[Tensor, Tensor, Tensor]:
        """The paper's batch: copies of random walks, each with its own crop and Gaussian noise; labels; angles."""
        random = host_random(rng)
        chosen = np.repeat(random.choice(len(self), min(walks, len(self)), replace=False), copies)
        poses = self.crop(chosen, random, rng.device)
        pixels = poses[..., :2]
        pixels += NOISE * _height(pixels)[:, None, None, None] * rng.normal(*pixels.shape)
        labels, angles = (torch.from_numpy(column[chosen]).to(rng.device) for column in (self.person, self.angle))
        return poses, labels, angles

    def crop(self, walks: np.ndarray, random: np.random.Generator, device: torch.device) -> Tensor:
        """A window from a random place in each of these walks: [N, window, 17, 3]."""
        clips = np.empty((len(walks), self.window, 17, 3), np.float32)
        places = random.integers(np.maximum(self.length[walks] - self.window, 0) + 1)
        for clip, start, length, place in zip(clips, self.start[walks], self.length[walks], places, strict=True):
            clip[:] = take_window(self.frames[start : start + length], place, self.window)
        return torch.from_numpy(clips).to(device)


class WalksByPerson:
    """Some of the walks, grouped so that one of a given person's can be drawn."""

    def __init__(self, person: np.ndarray, walks: np.ndarray) -> None:
        self.walks = walks[person[walks].argsort(kind="stable")]
        self.count = np.bincount(person[walks], minlength=person.max() + 1)
        self.first = self.count.cumsum() - self.count

    def pick(self, person: np.ndarray, random: np.random.Generator) -> np.ndarray:
        return self.walks[self.first[person] + random.integers(self.count[person])]


def host_random(rng: Rng) -> np.random.Generator:
    """For choosing walks, which lie on the host: drawing there does not wait for a GPU."""
    return np.random.default_rng(rng.generator.initial_seed())


def _varied(poses: Tensor, recipe: Recipe, rng: Rng) -> Tensor:
    """Mirrored, leaning and stretched, with more of an estimator's errors than the walk has already."""
    count, pixels = len(poses), poses[..., :2]
    mirrored = rng.chance(0.5, count)
    pixels = torch.where(mirrored[:, None, None, None], pixels[:, :, detector.OTHER_SIDE], pixels)
    width, lean = (1 - 2 * mirrored) * (STRETCH * rng.normal(count)).exp(), LEAN * rng.normal(count)
    turn = torch.stack([width * lean.cos(), width * lean.sin(), -lean.sin(), lean.cos()], 1).view(-1, 1, 2, 2)
    pixels = detector.jitter(pixels @ turn, 0.5 * recipe.jitter * _height(pixels) / BODY_HEIGHT, rng)
    confidence = torch.where(mirrored[:, None, None, None], poses[:, :, detector.OTHER_SIDE, 2:], poses[..., 2:])
    clips = torch.cat([detector.swap_sides(pixels, recipe.swaps, rng), confidence], -1)
    return detector.cut_short(clips, recipe.short, rng)


def _height(pixels: Tensor) -> Tensor:
    """[N, T, 17, 2] → [N]."""
    return (pixels[..., 1].amax(2) - pixels[..., 1].amin(2)).mean(1)

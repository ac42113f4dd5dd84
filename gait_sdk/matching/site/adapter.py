"""`SiteAdapter`: remove what each camera adds to embeddings."""

import json
import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from gait_sdk.errors import GaitError, InputError
from gait_sdk.matching.site.damping import damp
from gait_sdk.matching.site.floor import Floor, learn_floors
from gait_sdk.matching.site.lookup import CameraIndex
from gait_sdk.matching.site.offsets import FEW_PEOPLE, Site, crowds
from gait_sdk.matching.walks import Camera, Walks, at_most, per_walk, unit
from gait_sdk.urls import hide_passwords

FORMAT_VERSION = 2
MOST_WALKS = 400  # of each view: more add time and nothing else
MOST_VIEWS = 500


@dataclass(frozen=True, eq=False)
class SiteAdapter:
    """Holds averages over many walks, and no walk. It suits only the model whose embeddings it was fitted to."""

    offsets: dict[str, np.ndarray] = field(repr=False)  # by camera; one that saw too few people has none
    damping: np.ndarray = field(repr=False)  # [K, D]
    centre: np.ndarray = field(repr=False)  # [D]: what all of the site's walks share
    floors: dict[Camera, Floor] = field(default_factory=dict, repr=False)  # a gallery's; they suit any model

    @property
    def cameras(self) -> list[str]:
        """Those that it corrects. Without any, it changes nothing."""
        return list(dict.fromkeys([*self.offsets, *(str(name) for name, _ in self.floors)]))

    @classmethod
    def neutral(cls, size: int) -> "SiteAdapter":
        return cls({}, np.empty((0, size), np.float32), np.zeros(size, np.float32))

    @classmethod
    def fit(cls, embeddings: Any, cameras: Iterable[Any], directions: Iterable[Any] | None = None) -> "SiteAdapter":
        """Learn from embeddings [N, D] and their cameras' names. Walks whose camera is None are left out.

        `directions` labels the way that each walk goes past its camera, such as "in" and "out".
        """
        vectors = _unit_rows(embeddings)
        if vectors.ndim != 2 or not len(vectors):
            raise InputError(f"an adapter is fitted to embeddings [walks, values], not to shape {vectors.shape}")
        names = _labels(cameras, len(vectors), "cameras")
        ways = [None] * len(vectors) if directions is None else _labels(directions, len(vectors), "directions")
        rows: dict[tuple[str, Hashable], list[int]] = defaultdict(list)
        for row, (name, way) in enumerate(zip(names, ways, strict=True)):
            if name is not None:
                rows[name, way].append(row)
        views = {
            view: vectors[at_most(np.array(own), MOST_WALKS)] for view, own in rows.items() if len(own) > FEW_PEOPLE
        }
        if len(views) > MOST_VIEWS:
            raise InputError(f"an adapter takes up to {MOST_VIEWS} pairs of camera and direction, not {len(views)}")
        weighed = zip(views, crowds(list(views.values())) if views else [], strict=True)
        seen = {view: crowd for view, crowd in weighed if crowd.people > FEW_PEOPLE}
        if len(seen) < 2:
            return cls.neutral(vectors.shape[1])

        site, by_camera = Site(list(seen.values())), defaultdict(list)
        for (name, _), offset in zip(seen, site.offsets(), strict=True):
            by_camera[name].append(offset)
        offsets = {name: np.mean(own, 0).astype(np.float32) for name, own in by_camera.items()}
        return cls(offsets, site.damping(), site.centre().astype(np.float32))

    def apply(self, embeddings: Any, cameras: Any, *, centred: bool = True) -> np.ndarray:
        """[N, D] and N cameras, or [D] and one, to float32 of unit length. A camera may be unknown, or None.

        Centred embeddings rank people better.
        """
        vectors = _unit_rows(embeddings)
        if vectors.ndim not in (1, 2) or vectors.shape[-1] != self.damping.shape[1]:
            raise InputError(f"this adapter takes embeddings of {self.damping.shape[1]} values, not {vectors.shape}")
        rows = np.atleast_2d(vectors)
        alone = cameras is None or isinstance(cameras, str | int | np.integer)
        for row, name in zip(
            rows, _labels([cameras] * len(rows) if alone else cameras, len(rows), "cameras"), strict=True
        ):
            if name in self.offsets:
                row -= self.offsets[name]
        return unit(damp(vectors - centred * self.centre, self.damping))

    def for_any_model(self) -> "SiteAdapter":
        """The floors, and which cameras are fixed. A gallery learns the rest from its enrolled walks."""
        offsets = {name: np.zeros_like(self.centre) for name in self.offsets}
        return replace(self.neutral(len(self.centre)), offsets=offsets, floors=self.floors)

    def floors_for(self, enrolled: Walks, noises: Sequence[float]) -> dict[Camera, Floor]:
        """Its own, and a first one for each of its cameras that has none, as all have in version 1."""
        fixed = set(self.cameras)
        lacking = (CameraIndex(self.floors).find(enrolled.cameras) < 0) & [
            name in fixed for name, _ in enrolled.cameras
        ]
        return self.floors | learn_floors(enrolled.take(lacking), np.ones(lacking.sum(), bool), noises)

    def to_bytes(self) -> bytes:
        offsets = {name: offset.tolist() for name, offset in self.offsets.items()}
        fields = {
            "centre": self.centre.tolist(),
            "damping": self.damping.tolist(),
        }
        floors = [[*camera, floor.to_list()] for camera, floor in self.floors.items()]
        return json.dumps({"version": FORMAT_VERSION, "offsets": offsets, "floors": floors, **fields}).encode()

    @classmethod
    def from_bytes(cls, stored: bytes) -> "SiteAdapter":
        try:
            fields = json.loads(stored)
            if fields["version"] > FORMAT_VERSION:
                raise GaitError(f"the adapter has format version {fields['version']}: upgrade lugan-gait to read it")
            centre = np.array(fields["centre"], np.float32).ravel()
            size = len(centre)
            offsets = {
                hide_passwords(name): np.array(row, np.float32).reshape(size) for name, row in fields["offsets"].items()
            }
            rows = np.array(fields["damping"], np.float32).reshape(-1, size)
            np.asarray_chkfinite(np.concatenate([rows, centre, *offsets.values()], axis=None))
            floors = {(name, tool): Floor.from_list(floor) for name, tool, floor in fields.get("floors", ())}
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
            raise GaitError(f"the adapter is damaged ({type(error).__name__}: {error}): adapt again") from error
        return cls(offsets, rows, centre, floors)


def _unit_rows(embeddings: Any) -> np.ndarray:
    """A copy, so that the caller's array is never changed."""
    try:
        vectors = np.asarray_chkfinite(embeddings, np.float32)
    except (TypeError, ValueError) as error:
        raise InputError(f"embeddings must be an array of finite numbers: {error}") from error
    if not vectors.ndim or not vectors.any(-1).all():
        raise InputError("embeddings must be vectors, and none may be all zeros")
    return unit(vectors)


def _labels(labels: Any, count: int, what: str) -> Sequence[str | None]:
    return [
        None if label is None else unicodedata.normalize("NFC", str(label)) for label in per_walk(labels, count, what)
    ]

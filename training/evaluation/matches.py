"""Comparing every probe with the gallery, in blocks, so that memory grows with the walks and not with the pairs."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gait_sdk.errors import GaitError
from gait_sdk.matching.walks import unit
from training.datasets.labels import sorted_views

ABSENT = np.iinfo(np.int32).max  # the rank of a probe whose person is not in that gallery
BLOCK = 1 << 22  # similarities held at once
KEPT_PAIRS = 4_000_000  # of each kind, for the error rates; beyond this they are sampled
MAX_VIEWS = 100


@dataclass(frozen=True, eq=False)
class Pairs:
    score: np.ndarray  # cosine
    person: np.ndarray  # the probe's


@dataclass(frozen=True, eq=False)
class Matches:
    """P probes against V galleries: one per view, or a single one when views are not kept apart."""

    views: tuple[str, ...]
    walk: np.ndarray  # [P] each probe's place among the walks
    person: np.ndarray  # [P] 0 to people - 1
    view: np.ndarray  # [P] 0 to V - 1
    rank: np.ndarray  # [P,V] of the person's best gallery walk, from 1; 0 where not compared
    average_precision: np.ndarray  # [P,V]
    genuine: Pairs
    impostor: Pairs

    @property
    def people(self) -> int:
        return int(self.person.max()) + 1


def match(
    embeddings: np.ndarray,
    subject: np.ndarray,
    view: np.ndarray | None,
    in_gallery: np.ndarray,
    is_probe: np.ndarray | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Matches:
    """Rank each probe in each other view's gallery, or in the whole gallery if `view` is None.

    Ties count against the probe, so a model that gives every walk one vector scores 0 and not 100.
    """
    identity = np.unique(subject, return_inverse=True)[1]
    probes = np.flatnonzero(~in_gallery if is_probe is None else is_probe)
    views, view_of = _number_views(view, len(identity))
    _check(embeddings, identity, in_gallery, probes)
    person = np.unique(identity[probes], return_inverse=True)[1].astype(np.int32)
    rank = np.zeros((len(probes), len(views)), np.int32)
    precision = np.zeros(rank.shape, np.float32)
    own_walks = np.bincount(identity[in_gallery], minlength=identity.max() + 1)[identity[probes]]
    genuine = _Sample(int(own_walks.sum()))
    impostor = _Sample(len(probes) * int(in_gallery.sum()))
    queries = _unit(embeddings[probes])
    for column in range(len(views)):
        members = np.flatnonzero(in_gallery & (view_of == column))
        if not len(members):
            continue
        members = members[np.argsort(identity[members], kind="stable")]
        gallery, owners = _unit(embeddings[members]), identity[members]
        asked = np.flatnonzero((view_of[probes] != column) | (view is None))
        step = max(1, BLOCK // len(members))
        for start in range(0, len(asked), step):
            rows = asked[start : start + step]
            similarity, wanted = queries[rows] @ gallery.T, identity[probes[rows]]
            own = _own_scores(similarity, owners, wanted)
            row, place = genuine.draw(own.shape)
            genuine.keep(own[row, place], person[rows[row]], own[row, place] > -np.inf)
            row, place = impostor.draw(similarity.shape)
            impostor.keep(similarity[row, place], person[rows[row]], owners[place] != wanted[row])
            rank[rows, column], precision[rows, column] = _rank(similarity, own)
        if progress:
            progress(column + 1, len(views))
    if not ((rank > 0) & (rank < ABSENT)).any():
        where = "" if view is None else " from another view"
        raise GaitError(f"nothing to score: no probe's person has a gallery walk{where}")
    return Matches(views, probes, person, view_of[probes], rank, precision, genuine.pairs(), impostor.pairs())


def _number_views(view: np.ndarray | None, walks: int) -> tuple[tuple[str, ...], np.ndarray]:
    if view is None:
        return ("all",), np.zeros(walks, np.int64)
    labels, which = np.unique(np.asarray(view).astype(str), return_inverse=True)
    if len(labels) > MAX_VIEWS:
        raise GaitError(f"{len(labels):,} views, and the limit is {MAX_VIEWS}: are walks' folders taken for views?")
    views = sorted_views(labels)
    return views, np.array([views.index(label) for label in labels], np.int64)[which]


def _check(embeddings: np.ndarray, identity: np.ndarray, in_gallery: np.ndarray, probes: np.ndarray) -> None:
    if len(np.unique(identity[in_gallery])) < 2:
        raise GaitError("nothing to score: the gallery needs at least two people")
    if not len(probes):
        raise GaitError("nothing to score: there is no probe, so some people need a second walk")
    if not np.isfinite(embeddings).all():
        raise GaitError("the model's embeddings hold NaN or infinity")


def _unit(vectors: np.ndarray) -> np.ndarray:
    return unit(np.asarray(vectors, np.float32))


def _own_scores(similarity: np.ndarray, owners: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Each row's scores on its own person's walks, best first, padded with -inf. `owners` is sorted."""
    first, end = np.searchsorted(owners, wanted, "left"), np.searchsorted(owners, wanted, "right")
    places = first[:, None] + np.arange(max(1, (end - first).max()))
    scores = np.take_along_axis(similarity, np.minimum(places, len(owners) - 1), 1)
    return -np.sort(np.where(places < end[:, None], -scores, np.float32(np.inf)), axis=1)


def _rank(similarity: np.ndarray, own: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's rank and average precision."""
    real = own > -np.inf
    own_as_good = _count_at_least(own, own)
    all_as_good = _count_at_least(similarity, own)
    rank = np.where(real[:, 0], all_as_good[:, 0] - own_as_good[:, 0] + 1, ABSENT)
    return rank, (real * own_as_good / all_as_good).sum(1) / np.maximum(real.sum(1), 1)


def _count_at_least(scores: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """[rows, levels]: how many of a row's scores reach each of its levels."""
    if levels.shape[1] <= 4:  # a few passes are quicker than a sort
        return np.stack([(scores >= level[:, None]).sum(1, dtype=np.int32) for level in levels.T], 1)
    ordered = np.sort(scores, axis=1)
    return scores.shape[1] - np.array([row.searchsorted(level) for row, level in zip(ordered, levels, strict=True)])


class _Sample:
    """All of about `total` pairs, or a seeded random share if they are too many."""

    def __init__(self, total: int) -> None:
        self.share = min(1.0, KEPT_PAIRS / max(total, 1))
        self.random = np.random.default_rng(0)
        self.scores: list[np.ndarray] = []
        self.people: list[np.ndarray] = []

    def draw(self, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
        size = shape[0] * shape[1]
        chosen = np.arange(size) if self.share == 1 else self.random.integers(size, size=int(size * self.share) + 1)
        return np.divmod(chosen, shape[1])

    def keep(self, score: np.ndarray, person: np.ndarray, wanted: np.ndarray) -> None:
        self.scores.append(score[wanted])
        self.people.append(person[wanted])

    def pairs(self) -> Pairs:
        return Pairs(np.concatenate(self.scores), np.concatenate(self.people))

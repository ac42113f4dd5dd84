"""Pairing tracks with detections at the least total cost, and knowing when the pairing is a guess."""

from collections import Counter
from collections.abc import Collection

import lap
import numpy as np

Pair = tuple[int, int]  # track, detection

MARGIN = 3.0  # in −2 log likelihood: the chosen pairing must be about 4.5 times as likely as the next
_FORBIDDEN = 1e5
# These bound the work in a dense crowd.
_MAX_CELLS = 200_000  # in all alternatives solved for one knot of people; its other close calls count as unclear
_MANY_PAIRS, _FAR_DEARER = 300, 4 * MARGIN


def assign(costs: dict[Pair, float], unpaired: float = 1e3) -> tuple[list[Pair], set[int]]:
    """The clear pairs of the best assignment, and the detections that a nearly as good one gives to other tracks.

    `costs` holds the possible pairs. A track without a detection costs `unpaired`.
    """
    pairs: list[Pair] = []
    unclear: set[int] = set()
    for group in _connected(costs if len(costs) <= _MANY_PAIRS else _plausible(costs)):
        tracks, detections = (list(dict.fromkeys(side)) for side in zip(*group, strict=True))
        matrix = np.full((len(tracks) + len(detections),) * 2, _FORBIDDEN)
        matrix[len(tracks) :], matrix[: len(tracks), len(detections) :] = 0, unpaired
        rows, columns = ({key: place for place, key in enumerate(side)} for side in (tracks, detections))
        for track, detection in group:
            matrix[rows[track], columns[detection]] = costs[track, detection]
        chosen, doubtful = _solve(matrix, len(tracks), len(detections))
        unclear.update(detections[column] for column in doubtful)
        pairs += [(tracks[row], detections[column]) for row, column in chosen.items() if column not in doubtful]
    return pairs, unclear


def _solve(matrix: np.ndarray, rows: int, columns: int) -> tuple[dict[int, int], set[int]]:
    """The first `rows` and `columns` are real. The rest stand for being unpaired."""

    def best(costs: np.ndarray) -> tuple[float, list[int]]:
        total, column_of, _ = lap.lapjv(costs)
        return total, [min(column, columns) for column in column_of[:rows].tolist()]

    total, chosen = best(matrix)
    doubtful: set[int] = set()
    solved = 0
    # A close alternative must move some track whose own choice is not plainly its cheapest.
    for row, (own, choices) in enumerate(zip(chosen, matrix[:rows, : columns + 1].tolist(), strict=True)):
        cost = choices.pop(own)
        if min(choices) >= cost + MARGIN:
            continue
        if (solved := solved + matrix.size) > _MAX_CELLS:
            doubtful.add(own)
            continue
        without = matrix.copy()
        without[row, own if own < columns else slice(columns, None)] = _FORBIDDEN
        other_total, other = best(without)
        if other_total < total + MARGIN:
            doubtful.update(column for both in zip(chosen, other, strict=True) if both[0] != both[1] for column in both)
    return {row: column for row, column in enumerate(chosen) if column < columns}, doubtful - {columns}


def _plausible(costs: dict[Pair, float]) -> list[Pair]:
    """Without the pairs whose track and detection both have a far cheaper one. Those only join knots into one."""
    dearest_first = sorted(costs.items(), key=lambda item: -item[1])
    of_track, of_detection = ({pair[side]: cost for pair, cost in dearest_first} for side in (0, 1))
    return [pair for pair, cost in costs.items() if cost < max(of_track[pair[0]], of_detection[pair[1]]) + _FAR_DEARER]


def _connected(pairs: Collection[Pair]) -> list[list[Pair]]:
    """The pairs in groups that share no track or detection."""
    parents: dict[int, int] = {}

    def root(node: int) -> int:
        while (parent := parents.setdefault(node, node)) != node:
            parents[node] = node = parents[parent]
        return node

    for track, detection in pairs:
        parents[root(track)] = root(~detection)
    groups: dict[int, list[Pair]] = {}
    for pair in pairs:
        groups.setdefault(root(pair[0]), []).append(pair)
    return list(groups.values())


def contested(pairs: list[Pair]) -> list[Pair]:
    """The pairs that share their track or their detection with another."""
    if len(dict(pairs)) == len({detection for _, detection in pairs}) == len(pairs):
        return []
    tracks, detections = map(Counter, zip(*pairs, strict=True))
    return [pair for pair in pairs if tracks[pair[0]] > 1 or detections[pair[1]] > 1]

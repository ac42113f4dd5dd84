"""Pairing tracks with detections, and knowing when the pairing is a guess."""

from collections import Counter

Pair = tuple[int, int]  # track, detection

_MARGIN = 3.0  # in −2 log likelihood: the chosen pairing must be about 4.5 times as likely as the next
_UNPAIRED = 10.0  # on top of a pairing's own cost, for leaving its track without a detection


def assign(costs: dict[Pair, float]) -> tuple[list[Pair], set[int]]:
    """The clear pairs among the possible ones, and the detections that could as well be another track's."""
    owner: dict[int, int] = {}
    chosen: dict[int, int] = {}
    for track, detection in sorted(costs, key=costs.__getitem__):
        if track not in chosen and detection not in owner:
            chosen[track], owner[detection] = detection, track

    def regret(track: int, detection: int) -> float:
        """What it would cost to give `detection` to `track`, and the track's own detection to the loser."""
        rival, own = owner.get(detection), chosen.get(track)
        if rival is None:
            return costs[track, detection] - costs[track, chosen[track]]
        change = costs[track, detection] - costs[rival, detection]
        if own is None:
            return change
        return change + costs.get((rival, own), costs[track, own] + _UNPAIRED + abs(change)) - costs[track, own]

    # The cheapest pair can force a dear one on its neighbour.
    for track, detection in costs:
        rival, own = owner.get(detection), chosen.get(track)
        if rival is not None and own is not None and (rival, own) in costs and regret(track, detection) < 0:
            chosen[track], chosen[rival], owner[detection], owner[own] = detection, own, track, rival

    unclear: set[int] = set()
    for track, detection in costs:
        if chosen.get(track) != detection and regret(track, detection) < _MARGIN:
            unclear.update((detection, chosen.get(track, detection)))
    return [pair for pair in chosen.items() if pair[1] not in unclear], unclear


def contested(pairs: list[Pair]) -> list[Pair]:
    """The pairs that share their track or their detection with another."""
    if len(dict(pairs)) == len({detection for _, detection in pairs}) == len(pairs):
        return []
    tracks, detections = map(Counter, zip(*pairs, strict=True))
    return [pair for pair in pairs if tracks[pair[0]] > 1 or detections[pair[1]] > 1]

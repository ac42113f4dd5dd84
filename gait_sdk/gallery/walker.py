"""Which tracks of a recording are the person that the user means."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from gait_sdk.errors import InputError
from gait_sdk.matching.quality import Quality, assess
from gait_sdk.matching.scoring.pairs import same_person_scores
from gait_sdk.poses.sequence import PoseSequence
from gait_sdk.poses.skeletons import HIPS, SHOULDERS
from gait_sdk.sdk import GaitSDK

MAX_PASSES = 200
# Log-likelihood ratios. One person is presumed, so two must be somewhat likelier. And the scores take no account of
# direction: seen from their other side, a person scores lower, where a stranger does not. At simulated sites that
# costs about 3, and this cut asks about one in ten recordings of one person. Choose both anew for a new model.
MIN_AGREEMENT, _OTHER_SIDE = -2.5, 3.0
_LISTED = 8
_LARGER = 1.05  # a torso's length in the picture varies by about this much over a stride
_TORSO_IN_SHOULDERS = 1.3


class UnclearWalker(InputError):
    """Several people may be the one who is meant."""


def choose_passes(
    tracks: Sequence[PoseSequence], track_ids: Sequence[str] = (), sdk: GaitSDK | None = None
) -> list[PoseSequence]:
    """The tracks with these ids, or else every pass of the one person who walks. It is an error to guess.

    Passes never overlap in time. With `sdk` they must also look like one person's; without, the caller vouches.
    Where no one walks, the result is the longest track, for a gallery to say what is wrong with it.
    """
    if not tracks:
        raise InputError("it holds no tracks")
    if track_ids:
        chosen = tracks_with_ids(tracks, track_ids)
        if pair := overlapping(chosen):
            raise InputError(f"tracks {_listing(pair)} are in view at once, so they are not one person")
        return chosen
    judged = [(track, assess(track)) for track in tracks]
    passes = sorted((track for track, quality in judged if quality.usable), key=_span)
    if not passes:
        return [max(tracks, key=lambda track: track.seconds)]
    if len(passes) > MAX_PASSES or overlapping(passes):
        raise _ask(_listing(passes))
    for track, quality in judged:
        if not quality.usable and (why := _why_meant(track, quality, passes)):
            raise _ask(f"{_listing(passes)} and {_listing([track])}, which {why}")
    if sdk is not None and len(passes) > 1 and (groups := _disagreement(sdk, passes)):
        raise _ask(f"{_listing(groups[0])} look unlike {_listing(groups[1])}")
    return passes


def overlapping(tracks: Sequence[PoseSequence]) -> list[PoseSequence]:
    """Two tracks of one recording that share a moment, if any do."""
    ordered = sorted(tracks, key=lambda track: (str(track.source), _span(track)))
    return next(([one, other] for one, other in pairwise(ordered) if _overlap(one, other)), [])


def tracks_with_ids(tracks: Sequence[PoseSequence], track_ids: Sequence[str]) -> list[PoseSequence]:
    by_id = {str(track.track_id): track for track in tracks}
    if unknown := [track_id for track_id in track_ids if track_id not in by_id]:
        raise InputError(f"no track has the id {unknown[0]}; there are {_listing(tracks)}")
    return [by_id[track_id] for track_id in dict.fromkeys(track_ids)]


def _ask(tracks: str) -> UnclearWalker:
    return UnclearWalker(
        f"several people may be the walker: tracks {tracks}. "
        "Choose with --track, once for each pass; `gait inspect --plot` draws them"
    )


def _why_meant(track: PoseSequence, quality: Quality, passes: list[PoseSequence]) -> str | None:
    """Why a track that shows no walk may be the person meant, while whoever walks is a passer-by."""
    beside = [walker for walker in passes if _overlap(track, walker)]
    walkers = beside or passes
    walked = sum(walker.seconds for walker in walkers)
    if track.seconds > walked and _size(track) > _LARGER * min(map(_size, walkers)):
        return "is larger, and in view for longer"
    # Among several passes, one that the estimator botched is common, and is no sign of someone else.
    enough = walked / 2 if beside or len(passes) == 1 else walked
    return "may be walking too" if track.seconds >= enough and not str(quality.reason).startswith("not walk") else None


def _disagreement(sdk: GaitSDK, passes: list[PoseSequence]) -> tuple[list[PoseSequence], list[PoseSequence]] | None:
    """The two groups that average linkage joins last, if they look like two people."""
    headings = np.array([_heading(track) for track in passes])
    scores = same_person_scores(sdk, passes) + _OTHER_SIDE * (headings @ headings.T < 0)
    groups = [[place] for place in range(len(passes))]
    while len(groups) > 2:
        np.fill_diagonal(scores, -np.inf)
        one, other = sorted(divmod(int(scores.argmax()), len(scores)))
        share = len(groups[one]) / (len(groups[one]) + len(groups[other]))
        scores[one] = scores[:, one] = share * scores[one] + (1 - share) * scores[other]
        scores = np.delete(np.delete(scores, other, 0), other, 1)
        groups[one] += groups.pop(other)
    first, second = ([passes[place] for place in sorted(group)] for group in groups)
    return None if scores[0, 1] >= MIN_AGREEMENT else (first, second)


def _heading(track: PoseSequence) -> np.ndarray:
    """How far the body moves through the picture, as x and y."""
    first, last = track.keypoints[track.keypoints[..., 2].any(1)][[0, -1]]
    return last[last[:, 2] > 0, :2].mean(0) - first[first[:, 2] > 0, :2].mean(0)


def _size(track: PoseSequence) -> float:
    """The torso's usual length in pixels. Someone close to the camera may show only their shoulders."""
    shoulders, hips = track.keypoints[:, SHOULDERS], track.keypoints[:, HIPS]
    torsos = np.linalg.norm(shoulders[..., :2].mean(1) - hips[..., :2].mean(1), axis=1)
    widths = np.linalg.norm(shoulders[:, 0, :2] - shoulders[:, 1, :2], axis=1)
    sizes = np.where(hips[..., 2].all(1), torsos, _TORSO_IN_SHOULDERS * widths)[shoulders[..., 2].all(1)]
    return float(np.median(sizes)) if len(sizes) else 0.0


def _span(track: PoseSequence) -> tuple[float, float]:
    return track.start_frame / track.fps, (track.start_frame + len(track)) / track.fps


def _overlap(one: PoseSequence, other: PoseSequence) -> bool:
    return one.source == other.source and _span(one)[0] < _span(other)[1] and _span(other)[0] < _span(one)[1]


def _listing(tracks: Sequence[PoseSequence]) -> str:
    shown = ", ".join("{} ({:.1f} to {:.1f} s)".format(track.track_id, *_span(track)) for track in tracks[:_LISTED])
    return shown + (f" and {len(tracks) - _LISTED} more" if len(tracks) > _LISTED else "")

"""Which track of a recording is the person that the user means."""

from collections.abc import Sequence

from gait_sdk.errors import GaitError
from gait_sdk.matching.quality import assess
from gait_sdk.poses.sequence import PoseSequence

_LISTED = 8


def choose_walker(tracks: Sequence[PoseSequence], track_id: str | None = None) -> PoseSequence:
    """The track with this id, or else the only one that can be the walker. Where two can, it is an error to guess.

    People who stand are no rivals, nor are unusable scraps. A long track with hidden legs is one: it may be the person
    meant, while a passer-by happens to be in full view.
    """
    if not tracks:
        raise GaitError("it holds no tracks")
    if track_id is not None:
        chosen = [track for track in tracks if str(track.track_id) == track_id]
        if not chosen:
            raise GaitError(f"no track has the id {track_id}; there are {_listing(tracks)}")
        return chosen[0]
    judged = [(track, assess(track)) for track in tracks]
    usable = [track for track, quality in judged if quality.usable]
    if not usable:
        return tracks[0]  # for the gallery to say why not
    rivals = [
        track
        for track, quality in judged
        if quality.usable or (track.seconds >= usable[0].seconds / 2 and not str(quality.reason).startswith("not walk"))
    ]
    if len(rivals) > 1:
        raise GaitError(
            f"several people may be the walker: tracks {_listing(rivals)}. "
            "Choose one with --track; `gait inspect --plot` draws them"
        )
    return usable[0]


def _listing(tracks: Sequence[PoseSequence]) -> str:
    shown = ", ".join(f"{track.track_id} ({track.seconds:.1f} s)" for track in tracks[:_LISTED])
    return shown + (f" and {len(tracks) - _LISTED} more" if len(tracks) > _LISTED else "")

"""What a pose file holds, and whether its tracks can name someone: the facts behind `gait inspect`."""

from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from gait_sdk.matching.quality import MIN_FPS, MIN_SECONDS, Quality, assess
from gait_sdk.poses.sequence import PoseSequence
from gait_sdk.poses.skeletons import COCO_JOINTS
from gait_sdk.read_options import ReadOptions
from gait_sdk.readers.contents import Contents
from gait_sdk.readers.read import NEEDS_FPS, make_tracks, missing_settings, read_contents
from gait_sdk.tracking.given import with_distinct_ids

# They only serve to count and draw people. No track is judged or timed with them.
_STAND_IN_FPS = 30.0
_STAND_IN_SIZE = (1000, 1000)


@dataclass(frozen=True)
class Inspection:
    facts: dict[str, Any]  # plain JSON, with an entry under "tracks" for each of `tracks`
    tracks: list[PoseSequence]


def inspect_file(path: Path, options: ReadOptions) -> Inspection:
    contents = read_contents(path, options)
    needs = missing_settings(contents, options)
    options = replace(
        options,
        fps=options.fps or _STAND_IN_FPS,
        image_size=options.image_size or contents.image_size or _STAND_IN_SIZE,
    )
    tracks = with_distinct_ids(make_tracks(contents, path, options))
    timed = NEEDS_FPS not in needs
    rows = [_track_facts(track, timed, needs) for track in tracks]
    if all(row["walking_seconds"] is not None for row in rows):
        needs = []  # every track has its verdict without them
    rates = {track.fps for track in tracks}
    facts = {
        "file": str(path),
        "format": contents.format,
        "joints": contents.joints,
        **_counts(contents),
        "fps": rates.pop() if timed and len(rates) == 1 else None,
        "fps_in_file": all(video.fps is not None for video in contents.videos),
        "usable": any(row["usable"] for row in rows),
        "needs": needs,
        "notes": list(contents.notes),
        "tracks": rows,
    }
    return Inspection(facts, tracks)


def _counts(contents: Contents) -> dict[str, int]:
    recordings = defaultdict(list)  # saved tracks and a video's passes come one by one
    for video in contents.videos:
        recordings[video.recording].append(video.frames[video.keypoints.any(axis=(1, 2))])
    crowds = [np.unique(np.concatenate(frames), return_counts=True)[1] for frames in recordings.values()]
    return {
        "videos": len(crowds),
        "frames": sum(map(len, crowds)),
        "most_people": max(int(crowd.max(initial=0)) for crowd in crowds),
    }


def _track_facts(track: PoseSequence, timed: bool, needs: list[str]) -> dict[str, Any]:
    found = track.keypoints[..., 2] > 0
    found = found[found.any(axis=1)]
    quality = None if needs else assess(track)
    if needs and len(found) < MIN_SECONDS * (track.fps if timed else MIN_FPS):  # no setting can mend this
        quality = Quality(False, f"too short: {len(found)} frame{'s' * (len(found) != 1)}", 0.0)
    return {
        "track_id": track.track_id,
        "source": track.source,
        "start_frame": track.start_frame,
        "frames": len(found),
        "missing_frames": len(track) - len(found),
        "fps": track.fps if timed else None,
        "seconds": round(track.seconds, 2) if timed else None,
        "missing_joints": round(1 - float(found.mean()), 4),
        "mostly_missing": [name for name, share in zip(COCO_JOINTS, found.mean(axis=0), strict=True) if share < 0.5],
        "usable": bool(quality and quality.usable),
        "reason": quality.reason if quality else "; and ".join(needs),
        "walking_seconds": round(float(quality.walking_seconds), 2) if quality else None,
    }

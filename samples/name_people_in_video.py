"""From a video file or a webcam to names drawn on the picture.

    pip install mediapipe==0.10.21    # the last release whose wheel holds a pose model; it brings OpenCV
    python samples/name_people_in_video.py people.db ana.mp4 --enroll Ana
    python samples/name_people_in_video.py people.db hall.mp4 --out named.mp4
    python samples/name_people_in_video.py people.db 0        # the first webcam, in a window; q quits

This estimator finds one person a frame. docs/streams.md shows how to put another in its place.
"""

import argparse
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path

import cv2
import mediapipe
import numpy as np

from gait_sdk import GaitError, GaitSDK, GaitStream, Gallery, PoseSequence
from gait_sdk.adapters import from_mediapipe
from gait_sdk.cli.shell import printable
from gait_sdk.stream import StreamTrack

GREEN, AMBER = (80, 220, 80), (0, 190, 255)


def pictures(video: cv2.VideoCapture, live: bool) -> Iterator[tuple[np.ndarray, float]]:
    """Each picture with its time in seconds."""
    last = -1.0
    for number in count():
        more, picture = video.read()
        if not more:
            return
        # Phones film at an uneven rate, so a file's own times beat counting frames, where it has them.
        now = time.perf_counter() if live else video.get(cv2.CAP_PROP_POS_MSEC) / 1000
        last = now if now > last or not number else last + 1 / frame_rate(video)
        yield picture, last


def frame_rate(video: cv2.VideoCapture) -> float:
    rate = video.get(cv2.CAP_PROP_FPS)
    return rate if rate > 0 else 30.0


def draw(picture: np.ndarray, track: StreamTrack) -> None:
    joints = track.keypoints[track.keypoints[:, 2] > 0, :2].round().astype(int)
    colour = GREEN if track.name else AMBER
    for x, y in joints.tolist():
        cv2.circle(picture, (x, y), 3, colour, -1)
    label = f"{track.track_id}: " + (track.name or ("unknown" if track.looks and not track.returning else "..."))
    left, top = joints.min(0).tolist()
    cv2.putText(picture, label, (max(left, 0), max(top - 20, 20)), cv2.FONT_HERSHEY_SIMPLEX, 0.8, colour, 2)


def follow(source: str, stream: GaitStream, out: Path | None, show: bool) -> Iterator[StreamTrack]:
    """Run the video through the stream, and yield each track as it finishes."""
    live = source.isdecimal()
    video, writer = cv2.VideoCapture(int(source) if live else source), None
    if not video.isOpened():
        raise GaitError(f"cannot open {'webcam ' * live}{source}")
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        stack.callback(video.release)
        estimator = stack.enter_context(mediapipe.solutions.pose.Pose())
        for picture, timestamp in pictures(video, live):
            size = picture.shape[1], picture.shape[0]
            frame = from_mediapipe(estimator.process(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)), size)
            for track in stream.update(frame.keypoints, timestamp, frame.track_ids):
                if track.finished:
                    yield track
                else:
                    draw(picture, track)
            if out:
                if writer is None:
                    writer = cv2.VideoWriter(str(out), cv2.VideoWriter.fourcc(*"mp4v"), frame_rate(video), size)
                    stack.callback(writer.release)
                    if not writer.isOpened():
                        raise GaitError(f"cannot write {out}")
                writer.write(picture)
            if show:
                cv2.imshow("gait", picture)
                if cv2.waitKey(1) == ord("q"):
                    break
    yield from stream.flush()


def walk_to_enroll(tracks: list[StreamTrack], chosen: int | None) -> PoseSequence:
    """Enrolling a passer-by would give wrong names from then on, so several walkers are an error."""
    tracks = [track for track in tracks if chosen in (None, track.track_id)]
    walks = [track.walk for track in tracks if track.walk is not None]
    if len(walks) > 1:
        numbers = ", ".join(str(walk.track_id) for walk in walks)
        raise GaitError(f"tracks {numbers} all walk: see who is who with --out or --show, and choose with --track")
    if not walks:
        longest = max(tracks, key=lambda track: track.last_seen - track.first_seen, default=None)
        raise GaitError(f"nobody to enrol: {longest.reason if longest else 'no such person was in view'}")
    return walks[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("gallery")
    parser.add_argument("source", help="a video file, or a webcam's number")
    parser.add_argument("--enroll", metavar="NAME", help="enrol the one person who walks")
    parser.add_argument("--track", type=int, help="the track to enrol, where several walk")
    parser.add_argument("--camera", help="a name for this camera")
    parser.add_argument("--out", type=Path, help="write a new .mp4 with the names drawn in")
    parser.add_argument("--show", action="store_true", help="show a file in a window, as a webcam is")
    arguments = parser.parse_args()
    if arguments.out and arguments.out.exists():
        parser.error(f"{arguments.out} exists already")
    show = arguments.show or (arguments.source.isdecimal() and not arguments.out)

    with GaitSDK() as sdk, Gallery(arguments.gallery, sdk) as gallery:
        if arguments.enroll:
            tracks = list(follow(arguments.source, GaitStream(sdk), arguments.out, show))
            walk = walk_to_enroll(tracks, arguments.track)
            gallery.enroll(arguments.enroll, walk, camera=arguments.camera)
            print(f"enrolled {printable(arguments.enroll)} from {walk.seconds:.1f} s of walking")
            return
        print(f"people enrolled: {len(gallery.names())}")
        for track in follow(arguments.source, GaitStream(sdk, gallery, arguments.camera), arguments.out, show):
            answer = track.name or f"no name ({track.reason})"
            print(f"track {track.track_id}, {track.last_seen - track.first_seen:.1f} s: {printable(answer)}")


if __name__ == "__main__":
    try:
        main()
    except GaitError as error:
        sys.exit(f"Error: {printable(error)}")

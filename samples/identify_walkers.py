"""Enrol people at one camera, then name them at another. The walkers are simulated, and two are strangers.

    python samples/identify_walkers.py

For your own walks, take each `poses` from `read_poses("walk.json", fps=30)`.
"""

import tempfile
from pathlib import Path

from gait_sdk import GaitSDK, Gallery
from gait_sdk.model.demo_walks import load_demo_walks

NAMES = ["Ana", "Ben", "Chen", "Dara", "Eli", "Femi"]
CAMERAS = {54: "door", 90: "hall"}  # by the angle that they see a walker from


def main() -> None:
    walks = load_demo_walks()
    with tempfile.TemporaryDirectory() as folder, Gallery(Path(folder, "people.db"), GaitSDK()) as gallery:
        for walk in walks:
            if walk.person < len(NAMES) and CAMERAS.get(walk.view) == "door":
                gallery.enroll(NAMES[walk.person], walk.poses, camera="door")
        print("Enrolled at the door:", ", ".join(gallery.names()))

        for walk in walks:
            if CAMERAS.get(walk.view) == "hall" and not walk.in_gallery:
                result = gallery.identify(walk.poses, camera="hall")
                truth = NAMES[walk.person] if walk.person < len(NAMES) else "A stranger"
                # Only `name` is a decision. Someone is always closest, even to a stranger.
                print(f"{truth} in the hall: {result.name or f'unknown ({result.reason})'}")


if __name__ == "__main__":
    main()

"""Check claims such as a badge's against the walk, then erase the person. The walkers are simulated.

python samples/verify_and_erase.py
"""

import tempfile
from pathlib import Path

from gait_sdk import GaitSDK, Gallery
from gait_sdk.model.demo_walks import load_demo_walks

NAMES = ["Ana Silva", "Ben Okafor", "Chen Wei", "Dara Novak", "Eli Haddad", "Femi Cole"]


def main() -> None:
    walks = [walk for walk in load_demo_walks() if walk.person < len(NAMES)]
    later = {NAMES[walk.person]: walk.poses for walk in walks if walk.view == 90 and not walk.in_gallery}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "people.db")
        with Gallery(path, GaitSDK()) as gallery:
            for walk in walks:
                if walk.in_gallery:
                    gallery.enroll(NAMES[walk.person], walk.poses, camera=f"camera at {walk.view}")

            ana = later["Ana Silva"]
            attempts = {
                "Ana walking": ana.keypoints,
                "Ben walking": later["Ben Okafor"].keypoints,
                "Ana standing": ana.keypoints[[0] * len(ana)],
            }
            for what, poses in attempts.items():
                result = gallery.verify("Ana Silva", poses, fps=ana.fps, camera="camera at 90")
                print(f"Ana's badge, {what}: {'accepted' if result.accepted else f'refused ({result.reason})'}")

            print(f"Erased {gallery.remove('Ana Silva')} walks of Ana")
        print("Her name is still in the file:", b"Ana Silva" in path.read_bytes())


if __name__ == "__main__":
    main()

"""Embed an archive of videos and pose files on Ray Data, into Parquet with a row for each track.

    pip install "ray[data]"                                   # beside MediaPipe, with "pyarrow<24", for NumPy 1
    python samples/embed_archive_on_ray.py                    # simulated walks, in a temporary folder
    python samples/embed_archive_on_ray.py archive/ out/ --fps 30 --workers 8
    python samples/embed_archive_on_ray.py videos/ out/ --estimator rtmpose:/mnt/weights

With RAY_ADDRESS set it joins that cluster, whose nodes need this package and the folders at the same paths. Otherwise
Ray starts here, on the loopback address and with its usage reports off.
"""

import argparse
import os
import site
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
if "RAY_ADDRESS" not in os.environ:
    os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # on Linux too, this keeps Ray on loopback

import pyarrow as pa
import ray

from gait_sdk import GaitError, GaitSDK, read_poses, write_poses
from gait_sdk.cli.shell import printable
from gait_sdk.model.demo_walks import load_demo_walks
from gait_sdk.readers.people import find_pose_files
from gait_sdk.video import is_video
from gait_sdk.video.estimators import open_estimator

SCHEMA = pa.schema(
    {
        "file": pa.string(),
        "track": pa.string(),
        "start_seconds": pa.float64(),
        "estimator": pa.string(),
        "fingerprint": pa.string(),  # embeddings compare only where this is equal
        "embedding": pa.list_(pa.float32()),
        "error": pa.string(),
    }
)


class Embedder:
    """One to a worker. A pickled `GaitSDK` is its model's path and fingerprint, so each worker loads its own."""

    def __init__(self, sdk: GaitSDK, fps: float | None, estimator: str | None) -> None:
        self.sdk, self.fps, self.estimator = sdk, fps, estimator

    def __call__(self, batch: dict[str, Any]) -> pa.Table:
        return pa.Table.from_pylist([row for file in batch["item"] for row in self.rows(str(file))], SCHEMA)

    def rows(self, file: str) -> Iterator[dict[str, Any]]:
        """A bad file or track becomes a row with an error, and the job goes on."""
        try:
            tracks = read_poses(file, self.fps, estimator=self.estimator)
        except GaitError as error:
            yield {"file": file, "error": str(error)}
            return
        for track in tracks:
            row = {"file": file, "track": str(track.track_id), "start_seconds": track.start_frame / track.fps}
            row |= {"estimator": track.estimator, "fingerprint": self.sdk.fingerprint}
            try:
                yield row | {"embedding": self.sdk.embed(track)}
            except GaitError as error:
                yield row | {"error": f"{file}, track {track.track_id}: {error}"}


def start_ray(scratch: Path) -> None:
    if "RAY_ADDRESS" not in os.environ:
        # Even with its reports off, Ray asks the cloud providers' metadata servers where it runs, unless a file in
        # its home folder says so. It gets a home of its own, which leaves the user's as it is.
        (scratch / "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
        os.environ.setdefault("XDG_CACHE_HOME", str(Path("~/.cache").expanduser()))  # where RTMPose's weights are
        os.environ.update(PYTHONUSERBASE=site.getuserbase(), HOME=str(scratch), USERPROFILE=str(scratch))
    ray.init(address=os.environ.get("RAY_ADDRESS", "local"), include_dashboard=False)


def embed_archive(
    archive: Path, out: Path, fps: float | None, estimator: str | None, workers: int, scratch: Path
) -> int:
    """Returns the number of failures."""
    files = [str(file) for file in find_pose_files(archive.resolve())]
    if not files:
        raise GaitError(f"{archive} holds no videos or pose files")
    if has_videos := any(map(is_video, files)):
        with open_estimator(estimator):  # fetches the weights once, or fails once, and not in every worker
            pass
    sdk = GaitSDK(threads=1)
    out.mkdir(mode=0o700)  # embeddings are biometric data; a folder that exists is an error, so that runs never mix
    start_ray(scratch)
    pool = ray.data.ActorPoolStrategy(min_size=1, max_size=workers)
    batch = 1 if has_videos else 16  # a video takes minutes, and a pose file milliseconds
    rows = ray.data.from_items(files).map_batches(
        Embedder, fn_constructor_args=(sdk, fps, estimator), batch_size=batch, compute=pool
    )
    rows = rows.materialize()
    rows.write_parquet(str(out.resolve()))
    errors = [row["error"] for row in rows.select_columns(["error"]).iter_rows() if row["error"]]
    for error in errors:
        print(printable(error), file=sys.stderr)
    print(f"Embedded {rows.count() - len(errors)} tracks from {len(files)} files; {len(errors)} failed")
    return len(errors)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("archive", nargs="?", type=Path)
    parser.add_argument("out", nargs="?", type=Path, help="a new folder")
    parser.add_argument("--fps", type=float, help="for files that do not store their frame rate")
    parser.add_argument("--estimator", help="for videos: rtmpose, rtmpose:FOLDER or mediapipe")
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    options = parser.parse_args()
    if options.archive and not options.out:
        parser.error("name a folder for the results")
    with tempfile.TemporaryDirectory() as folder:
        if not options.archive:
            options.archive, options.out = Path(folder), Path(folder, "out")
            for number, walk in enumerate(load_demo_walks()):
                write_poses(Path(folder, f"walk{number}.npz"), [walk.poses])
        try:
            failures = embed_archive(
                options.archive, options.out, options.fps, options.estimator, options.workers, Path(folder)
            )
        except (GaitError, OSError) as error:
            parser.exit(2, f"{printable(error)}\n")
        finally:
            ray.shutdown()  # before its home goes
    sys.exit(2 if failures else 0)


if __name__ == "__main__":
    main()

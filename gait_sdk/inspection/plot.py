"""Drawing an inspected file: each track's skeletons, its steps and its missing joints."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from gait_sdk.figures import save_figure
from gait_sdk.inspection.facts import Inspection
from gait_sdk.poses.sequence import PoseSequence
from gait_sdk.poses.skeletons import ANKLES, BONES, COCO_JOINTS, HIPS

MAX_TRACKS = 6
_SKELETONS = 8
_COLUMNS = 2000  # a plot cannot show more frames than it has pixels
_LEFT, _RIGHT, _MIDDLE = "tab:blue", "tab:orange", "0.4"
# COCO's left joints have odd numbers.
_COLOURS = [_MIDDLE if 0 in (a, b) or (a - b) % 2 else _LEFT if a % 2 else _RIGHT for a, b in BONES]


def plot_inspection(inspection: Inspection, target: Path) -> None:
    """Save the first `MAX_TRACKS` tracks, usable ones first, as a .png, .svg or .pdf."""
    pairs = zip(inspection.tracks, inspection.facts["tracks"], strict=True)
    shown = sorted(pairs, key=lambda pair: not pair[1]["usable"])[:MAX_TRACKS]
    figure = Figure(figsize=(14, 0.4 + 2.8 * len(shown)), layout="constrained")
    figure.suptitle(f"{inspection.facts['format']}: {len(shown)} of {len(inspection.tracks)} tracks")
    for (track, facts), axes in zip(shown, figure.subplots(len(shown), 3, squeeze=False), strict=True):
        picked = np.unique(np.linspace(0, len(track) - 1, _COLUMNS).round().astype(int))
        points = np.where(track.keypoints[picked, :, 2:] > 0, track.keypoints[picked, :, :2], np.nan)
        _draw_skeletons(axes[0], points, facts)
        _draw_steps(axes[1], points, track.start_frame + picked)
        _draw_confidence(axes[2], track, picked)
    save_figure(figure, target, private=True, dpi=100)


def _draw_skeletons(axes: Axes, points: np.ndarray, facts: dict[str, Any]) -> None:
    seen = points[np.isfinite(points).any(axis=(1, 2))]
    poses = seen[np.unique(np.linspace(0, len(seen) - 1, min(_SKELETONS, len(seen))).round().astype(int))]
    segments = poses[:, np.array(BONES)].reshape(-1, 2, 2)
    axes.add_collection(LineCollection(list(segments), colors=_COLOURS, linewidths=1.2))
    axes.autoscale()
    axes.set_aspect("equal", adjustable="datalim")
    axes.invert_yaxis()
    verdict = "usable" if facts["usable"] else "not judged" if facts["walking_seconds"] is None else facts["reason"]
    name = "Track" if facts["track_id"] is None else f"Track {facts['track_id']!a:.20}"
    axes.set_title(f"{name}: {verdict.split(':')[0]}", loc="left", parse_math=False)


def _draw_steps(axes: Axes, points: np.ndarray, frames: np.ndarray) -> None:
    reach = points[:, ANKLES, 0] - points[:, HIPS, 0].mean(axis=1, keepdims=True)
    for side, (label, colour) in enumerate((("left", _LEFT), ("right", _RIGHT))):
        axes.plot(frames, reach[:, side], ".-", color=colour, label=label, markersize=2, linewidth=1)
    axes.set(title="Ankles across the picture, from the hips", xlabel="frame")
    axes.legend(loc="upper right", fontsize="small")


def _draw_confidence(axes: Axes, track: PoseSequence, picked: np.ndarray) -> None:
    confidence = np.ma.masked_less_equal(track.keypoints[picked, :, 2].T, 0)
    extent = (track.start_frame - 0.5, track.start_frame + len(track) - 0.5, 16.5, -0.5)
    top = max(1, float(track.keypoints[..., 2].max()))
    image = axes.imshow(confidence, aspect="auto", extent=extent, vmin=0, vmax=top, interpolation="nearest")
    axes.set_yticks(range(17), COCO_JOINTS, fontsize=7)
    axes.set(title="Confidence (white is missing)", xlabel="frame")
    axes.figure.colorbar(image, ax=axes)

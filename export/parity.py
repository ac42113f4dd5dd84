"""Does an exported file compute what its source computes?"""

from pathlib import Path

import numpy as np

from export.network import Network
from export.onnx_file import run_file
from gait_sdk.errors import GaitError
from gait_sdk.model.demo_walks import load_demo_walks
from gait_sdk.model.preparation import Preparation
from gait_sdk.poses.sequence import PoseSequence
from gait_sdk.prepare import clean_walk, cut_windows

EXACT = 0.9999  # fp32 on ONNX Runtime
CLOSE = 0.999  # fp16, and any plan
WALKS = 9


def sample_clips(preparation: Preparation) -> np.ndarray:
    """Simulated walks, each third as filmed, far out in a large picture, or short and unsure.

    Noise would hide faults: a network maps it all to nearly one embedding.
    """
    walks = load_demo_walks()
    rng = np.random.default_rng(0)
    clips = []
    for number, index in enumerate(np.linspace(0, len(walks) - 1, WALKS, dtype=int)):
        walk, fps = walks[index].poses.keypoints.copy(), walks[index].poses.fps
        if number % 3 == 1:
            walk[..., :2] = 2 * walk[..., :2] + 5000
        elif number % 3 == 2:
            walk = walk[: round(1.2 * fps)]
            walk[..., 2] = rng.uniform(0.6, 1, walk.shape[:2])
        clips.append(cut_windows(clean_walk(PoseSequence(walk, fps), preparation), preparation)[0])
    return np.stack(clips)


def lowest_cosine(expected: np.ndarray, actual: np.ndarray) -> float:
    """The worst agreement over embeddings [N, D], or over each view of each clip [N, V, T, 17, 2]. NaN gives -1."""
    expected, actual = expected.astype(np.float64), actual.astype(np.float64)
    if expected.ndim > 2:
        # Measured from the picture's corner, any two skeletons in the same place would agree.
        centre = expected.mean(axis=-2, keepdims=True)
        expected, actual = ((views - centre).reshape(np.prod(views.shape[:2]), -1) for views in (expected, actual))
    with np.errstate(all="ignore"):
        cosines = (expected * actual).sum(1) / (np.linalg.norm(expected, axis=1) * np.linalg.norm(actual, axis=1))
    return float(np.nan_to_num(cosines, nan=-1).min())


class Parity:
    def __init__(self, network: Network) -> None:
        self._reference_name = network.reference_name
        self._clips = sample_clips(network.info.preparation)
        self._expected = network.reference(self._clips)

    def measure(self, path: Path) -> float:
        """The lowest cosine of the file at `path`, over a batch and over a clip on its own."""
        together, alone = run_file(path, [self._clips, self._clips[:1]])
        return min(lowest_cosine(self._expected, together), lowest_cosine(self._expected[:1], alone))

    def require(self, path: Path, least: float) -> float:
        cosine = self.measure(path)
        if cosine < least:
            raise GaitError(
                f"{path.name} disagrees with {self._reference_name} (cosine {cosine:.6f}, below {least}), "
                "so nothing was written"
            )
        return cosine

"""Pictures in, poses out: video → frames → detections. PyAV and the estimators are imported only when used."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from gait_sdk.video.estimators import Estimator
from gait_sdk.video.sources import check_extra, is_live, is_video

if TYPE_CHECKING:
    from gait_sdk.readers.contents import Contents

__all__ = ["Estimator", "is_live", "is_video", "read_video"]


def read_video(
    path: Path, estimator: str | Estimator | None, progress: Callable[[int, int], None] | None
) -> "Contents":
    """A video's tracks, for `read_poses`."""
    check_extra()
    from gait_sdk.video.extraction import extract

    return extract(path, estimator, progress)

"""Pictures in, poses out: video → frames → detections. PyAV and the estimators are imported only when used."""

from gait_sdk.video.estimators import Estimator
from gait_sdk.video.sources import is_live, is_video

__all__ = ["Estimator", "is_live", "is_video"]

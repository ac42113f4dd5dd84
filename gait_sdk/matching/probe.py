"""The walk that is asked about."""

from gait_sdk.matching.quality import Quality
from gait_sdk.matching.walks import Probe
from gait_sdk.sdk import GaitSDK


def make_probe(sdk: GaitSDK, quality: Quality, camera: str | None = None) -> Probe:
    """Embed a walk that passed the quality gate."""
    return Probe(sdk.embed(quality.walk), camera, quality.walking_seconds)

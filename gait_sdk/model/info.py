"""The metadata that every model file carries: an ONNX metadata entry, or a plan's network name."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from gait_sdk.errors import GaitError
from gait_sdk.model.preparation import Preparation

FORMAT_VERSION = 1
METADATA_KEY = "lugan_gait"
MAX_CHARACTERS = 4000  # a plan's name holds 4,095
EMBEDDING_SIZE = 256
HEAD_SIZE = 16  # the embedding joins part heads of this many values
INPUT_NAME = "poses"
OUTPUT_NAMES = {"embedder": "embedding", "generator": "views"}  # by role
BUNDLED = Path(__file__).parent / "bundled" / "embedder.onnx"


@dataclass(frozen=True, kw_only=True)
class ModelInfo:
    """`fingerprint` follows what the network computes, so an ONNX file and every plan built from it share it."""

    format_version: int = FORMAT_VERSION
    role: str
    preparation: Preparation
    views: tuple[float, ...]
    fingerprint: str
    precision: str = "fp32"
    calibration: dict[str, Any] | None = field(default=None, repr=False)

    def to_json(self) -> str:
        text = json.dumps(asdict(self), separators=(",", ":"), allow_nan=False)
        if len(text) >= MAX_CHARACTERS:
            raise GaitError(f"the model's metadata takes {len(text)} characters; it must stay under {MAX_CHARACTERS}")
        return text

    @classmethod
    def from_json(cls, text: str) -> "ModelInfo":
        try:
            fields = json.loads(text)
            if fields["format_version"] > FORMAT_VERSION:
                raise GaitError(
                    f"the model has format version {fields['format_version']}, and this release reads up to "
                    f"{FORMAT_VERSION}: upgrade lugan-gait"
                )
            fields["preparation"] = Preparation(**fields["preparation"])
            fields["views"] = tuple(map(float, fields["views"]))
            info = cls(**fields)
            info._check()
        except (ValueError, TypeError, KeyError, RecursionError) as error:
            raise GaitError(
                f"the model's metadata is damaged, or gait-export did not write it ({type(error).__name__}: {error})"
            ) from error
        return info

    def _check(self) -> None:
        preparation = self.preparation
        valid = {
            "role": self.role in OUTPUT_NAMES,
            "fingerprint": isinstance(self.fingerprint, str) and self.fingerprint,
            "calibration": isinstance(self.calibration, dict | None),
            "fps": 1 <= preparation.fps <= 240,
            "window": isinstance(preparation.window, int) and 2 <= preparation.window <= 4096,
            "confidence": 0 <= preparation.min_confidence < 1 and 0 <= preparation.edge_confidence <= 1,
        }
        if wrong := [name for name, good in valid.items() if not good]:
            raise ValueError(f"invalid {', '.join(wrong)}")

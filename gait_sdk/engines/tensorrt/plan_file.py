"""What can be told from a plan's bytes without a GPU. TensorRT's own loader has the last word."""

import struct
from dataclasses import dataclass
from pathlib import Path

from gait_sdk.errors import GaitError

MAX_BYTES = 2 << 30
REBUILD = "Build it again on this machine: gait-export embedder.onnx --out DIR --format tensorrt"

# NVIDIA does not document the header. This is the layout that TensorRT-RTX 1.7 writes; any other goes unchecked.
_HEADER = struct.Struct("<16sQ4B")  # signature, file size, version
_SIGNATURE = b"vtrt" + struct.pack("<3I", 0, 2, 0)


@dataclass(frozen=True)
class PlanFile:
    path: Path
    content: bytes
    rtx_version: str | None  # of the TensorRT-RTX that built it, where the header shows that


def read_plan(path: Path) -> PlanFile:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise GaitError(f"{path} is over {MAX_BYTES >> 30} GB, too large for a gait model")
        content = path.read_bytes()
    except OSError as error:
        raise GaitError(f"cannot read {path}: {error.strerror}") from error
    if len(content) < _HEADER.size or b"trt" not in content[:4096]:
        raise GaitError(f"{path} is damaged, or is not a TensorRT plan. {REBUILD}")
    signature, size, *version = _HEADER.unpack_from(content)
    if signature != _SIGNATURE or version[0] >= 8:  # standard TensorRT's versions start far above RTX's
        return PlanFile(path, content, None)
    if len(content) < size:
        raise GaitError(f"{path} is truncated: it has {len(content):,} of its {size:,} bytes. Copy or export it again")
    return PlanFile(path, content, ".".join(map(str, version)))

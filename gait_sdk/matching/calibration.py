"""How strangers score under one model."""

from dataclasses import asdict, dataclass
from typing import Any

DEFAULT_RATE = 0.01


@dataclass(frozen=True)
class Calibration:
    rate: float = DEFAULT_RATE

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, stored: dict[str, Any] | None) -> "Calibration":
        return cls(**(stored or {}))

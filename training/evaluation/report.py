"""Everything that an evaluation found, and its JSON form."""

import json
from dataclasses import asdict, dataclass

from training.datasets import Dataset, Skipped
from training.evaluation.embedding import Embedded
from training.evaluation.generation import Example, JointError
from training.evaluation.metrics import Figures
from training.evaluation.naming import Naming

FORMAT_VERSION = 1

# Keys of `Report.results`, and their headings.
VARIANTS = {
    "model": "The model as it is",
    "adapted": "After a SiteAdapter fitted on the gallery walks",
    "known_view": "With the source clip in place of its own generated view",
}


@dataclass(frozen=True, eq=False)
class Report:
    model: str
    dataset: Dataset
    embedded: Embedded
    results: dict[str, Figures]
    joint_error: JointError | None
    example: Example | None
    notes: tuple[str, ...]
    naming: dict[str, Naming]

    @property
    def skipped(self) -> tuple[Skipped, ...]:
        return self.dataset.skipped + self.embedded.skipped

    def to_json(self) -> str:
        walks = self.embedded.walks
        content = {
            "format_version": FORMAT_VERSION,
            "model": self.model,
            "dataset": {
                "source": str(self.dataset.source),
                "layout": self.dataset.layout,
                "protocol": self.dataset.protocol.name,
                "cross_view": self.dataset.protocol.cross_view,
                "people": len(walks.people),
                "walks": len(walks),
                "gallery_walks": int(walks.in_gallery.sum()),
            },
            "results": {name: asdict(figures) for name, figures in self.results.items()},
            "naming": {setting: asdict(figures) for setting, figures in self.naming.items()},
            "joint_error_mm": self.joint_error and asdict(self.joint_error),
            "notes": self.dataset.notes + self.notes,
            "skipped": [asdict(item) for item in self.skipped],
        }
        return json.dumps(content, allow_nan=False)

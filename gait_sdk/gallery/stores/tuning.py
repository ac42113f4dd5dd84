"""What a site has fitted. Its floors and its rate hold for every model; the rest belongs to one."""

import json
from dataclasses import replace
from typing import Any

from gait_sdk.gallery.stores.database import Database
from gait_sdk.matching.scoring.calibration import Calibration
from gait_sdk.matching.site.adapter import SiteAdapter
from gait_sdk.model.info import EMBEDDING_SIZE

_ANY_MODEL = ""  # in place of a fingerprint: the adapter that a model without its own takes


class Tuning:
    """A view that holds for one transaction."""

    def __init__(self, db: Database, fingerprint: str) -> None:
        self._db, self._fingerprint = db, fingerprint
        sql = "SELECT adapter, calibration FROM gait_tuning WHERE fingerprint IN (?, ?) ORDER BY length(fingerprint)"
        rows = db.run(sql, fingerprint, _ANY_MODEL)[::-1]
        self.stored_adapter: bytes | None = next((adapter for adapter, _ in rows if adapter is not None), None)
        self.stored_calibration: str | None = rows[0][1] if rows else None

    def adapter(self) -> SiteAdapter | None:
        return None if self.stored_adapter is None else SiteAdapter.from_bytes(self.stored_adapter)

    def calibration(self, default: dict[str, Any] | None) -> Calibration:
        """The site's own, or else the model's; at the rate that the site last chose."""
        try:
            stored = json.loads(self.stored_calibration) if self.stored_calibration else default
        except ValueError as error:
            raise self._db.damaged("its calibration cannot be read") from error
        calibration = Calibration.from_dict(stored)
        rate = self._db.value("SELECT rate FROM gait_state")
        return calibration if rate is None else replace(calibration, rate=rate)

    def set_adapter(self, adapter: SiteAdapter) -> None:
        """Other models' adapters go, since they describe the cameras as they were."""
        self._db.run("UPDATE gait_tuning SET adapter = NULL")
        self._save(self._fingerprint, "adapter", adapter.to_bytes())
        floors = replace(SiteAdapter.neutral(EMBEDDING_SIZE), floors=adapter.floors)
        self._save(_ANY_MODEL, "adapter", floors.to_bytes() if adapter.floors else None)

    def set_calibration(self, calibration: Calibration) -> None:
        self._save(self._fingerprint, "calibration", json.dumps(calibration.to_dict()))
        self._db.run("UPDATE gait_state SET rate = ?", float(calibration.rate))

    def _save(self, fingerprint: str, column: str, value: object) -> None:
        self._db.run("INSERT INTO gait_tuning VALUES (?, NULL, NULL) ON CONFLICT DO NOTHING", fingerprint)
        self._db.run(f"UPDATE gait_tuning SET {column} = ? WHERE fingerprint = ?", value, fingerprint)


def clear_tuning(db: Database) -> None:
    db.run("DELETE FROM gait_tuning")
    db.run("UPDATE gait_state SET rate = NULL")


def copy_tuning(source: Database, target: Database) -> None:
    """Fill in what the target has not set itself."""
    rows = [
        (fingerprint, adapter and SiteAdapter.from_bytes(adapter).to_bytes(), calibration)  # without passwords
        for fingerprint, adapter, calibration in source.run("SELECT fingerprint, adapter, calibration FROM gait_tuning")
    ]
    target.run_many("INSERT INTO gait_tuning VALUES (?, ?, ?) ON CONFLICT DO NOTHING", rows)
    target.run("UPDATE gait_state SET rate = ? WHERE rate IS NULL", source.value("SELECT rate FROM gait_state"))

"""What a site has fitted. An adapter and a calibration belong to one model; the chosen rate holds for all."""

import json
import logging
from dataclasses import replace
from typing import Any

from gait_sdk.gallery.stores.database import Database
from gait_sdk.matching.adapter import SiteAdapter
from gait_sdk.matching.calibration import Calibration

log = logging.getLogger(__name__)


class Tuning:
    """A view that holds for one transaction."""

    def __init__(self, db: Database, fingerprint: str) -> None:
        self._db, self._fingerprint = db, fingerprint
        rows = db.run("SELECT adapter, calibration FROM gait_tuning WHERE fingerprint = ?", fingerprint)
        self.stored_adapter: bytes | None = rows[0][0] if rows else None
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

    def is_only_for_other_models(self) -> bool:
        tuned = [fingerprint for (fingerprint,) in self._db.run("SELECT fingerprint FROM gait_tuning")]
        return bool(tuned) and self._fingerprint not in tuned

    def set_adapter(self, adapter: SiteAdapter) -> None:
        """Also drops the site's calibration, which described scores under the adapter before."""
        if self.stored_calibration:
            log.warning("A new adapter replaces the site's calibration with the model's own. Calibrate again.")
        self._save(adapter.to_bytes(), None)

    def set_calibration(self, calibration: Calibration) -> None:
        self._save(self.stored_adapter, json.dumps(calibration.to_dict()))
        self._db.run("UPDATE gait_state SET rate = ?", float(calibration.rate))

    def _save(self, adapter: bytes | None, calibration: str | None) -> None:
        self._db.run("DELETE FROM gait_tuning WHERE fingerprint = ?", self._fingerprint)
        self._db.run("INSERT INTO gait_tuning VALUES (?, ?, ?)", self._fingerprint, adapter, calibration)


def clear_tuning(db: Database) -> None:
    db.run("DELETE FROM gait_tuning")
    db.run("UPDATE gait_state SET rate = NULL")


def copy_tuning(source: Database, target: Database) -> None:
    """Fill in what the target has not set itself."""
    rows = source.run("SELECT fingerprint, adapter, calibration FROM gait_tuning")
    target.run_many("INSERT INTO gait_tuning VALUES (?, ?, ?) ON CONFLICT DO NOTHING", rows)
    target.run("UPDATE gait_state SET rate = ? WHERE rate IS NULL", source.value("SELECT rate FROM gait_state"))

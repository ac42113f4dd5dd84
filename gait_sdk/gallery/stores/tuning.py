"""What a site has fitted. Its floors and its rate hold for every model; the rest belongs to one."""

import json
from dataclasses import replace
from typing import Any

from gait_sdk.gallery.stores.database import Database
from gait_sdk.matching.scoring.calibration import Calibration
from gait_sdk.matching.site.adapter import SiteAdapter


class Tuning:
    """A view that holds for one transaction."""

    def __init__(self, db: Database, fingerprint: str) -> None:
        self._db, self._fingerprint = db, fingerprint
        sql = "SELECT fingerprint, adapter, calibration FROM gait_tuning ORDER BY fingerprint = ? DESC, fingerprint"
        rows = db.run(sql, fingerprint)
        self._adapted_for, self.stored_adapter = next((row[:2] for row in rows if row[1] is not None), (None, None))
        self.stored_calibration: str | None = rows[0][2] if rows and rows[0][0] == fingerprint else None

    def adapter(self) -> SiteAdapter | None:
        """This model's, or else what holds of another's."""
        if self.stored_adapter is None:
            return None
        adapter = SiteAdapter.from_bytes(self.stored_adapter)
        return adapter if self._adapted_for == self._fingerprint else adapter.for_any_model()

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
        self._save("adapter", adapter.to_bytes())

    def set_calibration(self, calibration: Calibration) -> None:
        self._save("calibration", json.dumps(calibration.to_dict()))
        self._db.run("UPDATE gait_state SET rate = ?", float(calibration.rate))

    def _save(self, column: str, value: object) -> None:
        self._db.run("INSERT INTO gait_tuning VALUES (?, NULL, NULL) ON CONFLICT DO NOTHING", self._fingerprint)
        self._db.run(f"UPDATE gait_tuning SET {column} = ? WHERE fingerprint = ?", value, self._fingerprint)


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

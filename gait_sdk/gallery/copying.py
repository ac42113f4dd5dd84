"""Export and import. An export is a gallery file itself, so there is one format to version and to trust."""

import os
from contextlib import closing
from pathlib import Path

from gait_sdk.errors import InputError
from gait_sdk.files import private_path, remove_partials
from gait_sdk.gallery.labels import check_label
from gait_sdk.gallery.stores import Location, open_store
from gait_sdk.gallery.stores.sqlite import SQLite
from gait_sdk.gallery.stores.store import Store
from gait_sdk.gallery.stores.tuning import copy_tuning


def export_gallery(source: Store, location: Location) -> int:
    with closing(open_store(location)) as planned:
        if not isinstance(planned.db, SQLite):
            raise InputError("an export is a file: to fill a server, open its gallery and import into it")
        if os.path.lexists(planned.db.path):
            raise InputError(f"{planned.db.label} exists, and an export replaces nothing: choose another name")
        return _copy_to_new_file(source, planned.db)


def import_gallery(location: Location, target: Store) -> int:
    with closing(open_store(location)) as source:
        if isinstance(target.db, SQLite) and not target.closed and not os.path.lexists(target.db.path):
            return _copy_to_new_file(source, target.db)
        paths = [store.db.path for store in (source, target) if isinstance(store.db, SQLite)]
        if len(paths) == 2 and all(map(Path.exists, paths)) and paths[0].samefile(paths[1]):
            raise InputError("a gallery cannot import itself")
        return _copy(source, target)


def _copy_to_new_file(source: Store, file: SQLite) -> int:
    """The file appears whole or not at all."""
    remove_partials(file.path.parent)
    with private_path(file.path, replace=False) as partial, closing(Store(SQLite(str(partial), file.label))) as target:
        return _copy(source, target)


def _copy(source: Store, target: Store) -> int:
    """One moment of the source, in one change of the target. Vectors are made again from the keypoints."""
    added = done = 0
    with source.transaction(), target.transaction("create"):
        # A backup is the source as it is, even with the repeated walks and names that format 1 allowed.
        merging = bool(target.count_people())
        if not merging:  # another site's adapter and rate must not change how these people are judged
            copy_tuning(source.db, target.db)
        while True:
            batch, last = source.batch_after(done)
            if last == done:
                return added
            for walk in batch:
                check_label(walk.name)
                added += target.add_copy(walk, checked=merging) is not None
            done = last

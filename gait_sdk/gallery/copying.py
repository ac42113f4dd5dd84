"""Export and import. An export is a gallery file itself, so there is one format to version and to trust."""

import os
from contextlib import closing
from pathlib import Path

from gait_sdk.errors import GaitError
from gait_sdk.files import private_path
from gait_sdk.gallery.labels import check_camera, check_label
from gait_sdk.gallery.stores import Location, open_store
from gait_sdk.gallery.stores.sqlite import SQLite
from gait_sdk.gallery.stores.store import Store
from gait_sdk.gallery.stores.tuning import copy_tuning


def export_gallery(source: Store, location: Location) -> int:
    with closing(open_store(location)) as planned:
        if not isinstance(planned.db, SQLite):
            raise GaitError("an export is a file: to fill a server, open its gallery and import into it")
        path = planned.db.path
    if os.path.lexists(path):
        raise GaitError(f"{path} exists, and an export replaces nothing: choose another name")
    with private_path(path) as partial, closing(Store(SQLite(str(partial), label=str(path)))) as target:
        return _copy(source, target)


def import_gallery(location: Location, target: Store) -> int:
    with closing(open_store(location)) as source:
        paths = [store.db.path for store in (source, target) if isinstance(store.db, SQLite)]
        if len(paths) == 2 and all(map(Path.exists, paths)) and paths[0].samefile(paths[1]):
            raise GaitError("a gallery cannot import itself")
        return _copy(source, target)


def _copy(source: Store, target: Store) -> int:
    """One moment of the source, in one change of the target. Vectors are made again from the keypoints."""
    added = done = 0
    with source.transaction(), target.transaction("create"):
        if not target.count_people():  # another site's adapter and rate must not change how these people are judged
            copy_tuning(source.db, target.db)
        while True:
            batch, last = source.batch_after(done)
            if last == done:
                return added
            for walk in batch:
                added += target.add(check_label(walk.name), walk.sequence, check_camera(walk.camera)) is not None
            done = last

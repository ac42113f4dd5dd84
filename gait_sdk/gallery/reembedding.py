"""Embedding the kept keypoints with a model that has not seen them yet."""

from collections.abc import Callable

from gait_sdk.errors import GaitError
from gait_sdk.gallery.results import EnrolledWalk
from gait_sdk.gallery.stores.store import Store
from gait_sdk.gallery.stores.vectors import Vectors
from gait_sdk.inference.embedding import WalkError
from gait_sdk.logs import get_logger
from gait_sdk.matching.evidence import Evidence, remeasure
from gait_sdk.prepare import clean_stretches
from gait_sdk.sdk import GaitSDK

Progress = Callable[[int, int], None]  # walks done, and walks to do in all

log = get_logger(__name__)


def catch_up(store: Store, sdk: GaitSDK, progress: Progress | None = None) -> int:
    """Give every walk enrolled so far a vector of this model, and return the number of the last.

    Each batch is committed as it is done, and no lock is held while the model runs. So a run that is stopped goes on
    where it was, and other processes keep working, with this model or another.
    """
    history = None
    while True:
        with store.transaction():
            done = Vectors(store.db, sdk.fingerprint).embedded
            if history != store.history:  # in another copy of the gallery, the same numbers mean other walks
                history, first, goal = store.history, done, store.last_walk()
            if done >= goal:
                return goal
            batch, last = store.batch_after(done)
        if last == done:
            raise store.db.damaged("some walks cannot be found")
        vectors = _embed(sdk, batch)
        with store.keeping_vectors(sdk.fingerprint):
            if history != store.history:
                continue
            Vectors(store.db, sdk.fingerprint).extend(vectors, last)
        if progress:
            progress(min(last, goal) - first, goal - first)


def _embed(sdk: GaitSDK, batch: list[EnrolledWalk]) -> dict[int, Evidence]:
    if not batch:
        return {}
    try:
        vectors = sdk.embed([walk.sequence for walk in batch])
    except WalkError as error:
        # Only the model's preparation may rule a walk out for good. An engine's failure may pass, so it is raised.
        suitable = [walk for walk in batch if _suits(sdk, walk)]
        if len(suitable) == len(batch):
            raise GaitError(f"cannot embed a kept walk of {batch[error.index].name!r}: {error.reason}") from None
        return _embed(sdk, suitable)
    return {
        walk.id: Evidence(vector, remeasure(walk.sequence), sdk.fingerprint)
        for walk, vector in zip(batch, vectors, strict=True)
    }


def _suits(sdk: GaitSDK, walk: EnrolledWalk) -> bool:
    try:
        clean_stretches(walk.sequence, sdk.info.preparation)
    except GaitError as error:
        log.warning("This model cannot use a walk of %r, which stays in the gallery: %s", walk.name, error)
        return False
    return True

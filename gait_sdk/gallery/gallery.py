"""`Gallery`: enrol people by their walks, then name new walks or say that they are strangers'."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np

from gait_sdk.errors import InputError
from gait_sdk.gallery import adapting, intake
from gait_sdk.gallery.copying import export_gallery, import_gallery
from gait_sdk.gallery.intake import UnusableWalk, Walk
from gait_sdk.gallery.labels import check_label
from gait_sdk.gallery.reembedding import Progress, catch_up
from gait_sdk.gallery.results import EnrolledWalk, Identification, Person, Verification
from gait_sdk.gallery.search import Search
from gait_sdk.gallery.stores import Location, open_store
from gait_sdk.gallery.stores.database import MissingGallery
from gait_sdk.gallery.stores.tuning import Tuning, clear_tuning
from gait_sdk.gallery.stores.vectors import Vectors
from gait_sdk.matching.scoring.calibration import Calibration, check_rate
from gait_sdk.matching.site.adapter import SiteAdapter
from gait_sdk.matching.walks import Walks, at_most
from gait_sdk.poses.units import ImageSize
from gait_sdk.sdk import GaitSDK

MOST_LOOKS = 10**9
MOST_TO_ADAPT = 20_000  # of the enrolled walks


class Gallery:
    """People and their walks, in a SQLite file or at a postgresql:// URL. One instance serves any number of threads.

    The first enrolment makes the gallery, or `create=True` does so at once. Until then reading is an error, so a
    mistyped location is never taken for an empty gallery. Without `sdk`, the bundled model is loaded when needed.
    """

    def __init__(self, location: Location, sdk: GaitSDK | None = None, *, create: bool = False) -> None:
        if sdk is not None:
            if not hasattr(sdk, "embed"):
                raise InputError(f"a gallery takes a GaitSDK, not {type(sdk).__name__}")
            self.sdk = sdk
        self.removals = 0  # through this instance: a stream can check that at every frame, at no cost
        self._store = open_store(location)
        self._search: Search | None = None
        self._history = 0  # the store's, when `_search` was made
        try:
            self._store.open(create)
        except BaseException:
            self.close()
            raise

    @cached_property
    def sdk(self) -> GaitSDK:
        return GaitSDK()

    def enroll(
        self,
        name: str,
        poses: Any,
        fps: float | None = None,
        camera: str | None = None,
        image_size: ImageSize | None = None,
    ) -> int:
        """Add a walk, or a list of one person's walks, under `name`. See `enroll_many`."""
        walks = intake.passes_to_enrol(self.sdk, poses, fps, image_size)
        return self.enroll_many(Walk(name, walk, camera) for walk in walks)

    def enroll_many(self, walks: Iterable[Walk]) -> int:
        """Add all of these walks or none, and return how many were new. They are on disk when this returns.

        Raises `UnusableWalk` where the quality gate refuses one.
        """
        admitted = intake.admit(self.sdk, walks)
        if not admitted:
            return 0
        with self._store.transaction("create"):
            vectors = Vectors(self._store.db, self.sdk.fingerprint)
            up_to_date = vectors.embedded == self._store.last_walk()
            new = {number: evidence for walk, evidence in admitted if (number := self._store.add(*walk))}
            if new and up_to_date:  # if not, these wait their turn behind the walks that another model enrolled
                vectors.extend(new, max(new))
        return len(new)

    def identify(
        self,
        poses: Any,
        k: int = 5,
        fps: float | None = None,
        camera: str | Sequence[str | None] | None = None,
        image_size: ImageSize | None = None,
        *,
        rate: float | None = None,
        looks: float = 1,
    ) -> Identification:
        """Name the walker, or no one, and list the `k` likeliest people.

        `poses` is a walk, or several of one person, with one `camera` for all or one each. `rate` is the share of
        strangers that may be named. `looks` is how often this one track may be asked about: the rate then holds for
        all of those answers together.
        """
        if not isinstance(k, Integral) or k < 1:
            raise InputError(f"k must be a whole number from 1 up, not {k!r}")
        if not isinstance(looks, Real) or not 1 <= looks <= MOST_LOOKS:
            raise InputError(f"looks must be a number from 1 to {MOST_LOOKS:,}, not {looks!r}")
        rate = None if rate is None else check_rate(rate)
        try:
            probe = intake.as_probe(self.sdk, poses, fps, camera, image_size)
        except UnusableWalk as refusal:
            with self._store.transaction():  # a mistyped location is the more pressing news
                return Identification(None, reason=refusal.reason)
        with self._searching() as search:
            decision = search.identify(probe, int(k), (rate or search.rate) / looks)
        name = decision.candidates[0].name if decision.accepted else None
        return Identification(name, decision.candidates, decision.reason, decision.threshold)

    def verify(
        self,
        name: str,
        poses: Any,
        fps: float | None = None,
        camera: str | Sequence[str | None] | None = None,
        image_size: ImageSize | None = None,
        *,
        rate: float | None = None,
    ) -> Verification:
        """Whether the walker is `name`, who must be enrolled. `rate` is the share of impostors that may pass."""
        check_label(name)
        rate = None if rate is None else check_rate(rate)
        try:
            probe = intake.as_probe(self.sdk, poses, fps, camera, image_size)
        except UnusableWalk as refusal:
            with self._store.transaction():
                self._store.person(name)
            return Verification(False, reason=refusal.reason)
        with self._searching() as search:
            rate = rate or search.rate
            decision = search.verify(probe, name, rate)
        if not decision.candidates:
            return Verification(False, reason=decision.reason)
        return Verification(decision.accepted, decision.candidates[0].score, decision.reason, decision.threshold, rate)

    def names(self) -> list[str]:
        with self._store.transaction():
            return self._store.names()

    def people(self) -> list[Person]:
        """Each name with its number of walks and their cameras."""
        with self._store.transaction():
            return self._store.people()

    def cameras(self) -> dict[str, int]:
        """Each camera with its number of enrolled walks."""
        with self._store.transaction():
            return self._store.cameras()

    def walks(self, name: str) -> list[EnrolledWalk]:
        """This person's walks in order of enrolment, each with its id, its origin and its keypoints."""
        with self._store.transaction():
            return self._store.read_walks(self._store.person(check_label(name)))

    def rename(self, name: str, new_name: str) -> None:
        """Give a person another name, which no one else may have. The old one is erased."""
        name, new_name = check_label(name), check_label(new_name)
        with self._store.transaction("write"):
            self._store.rename(self._store.person(name), new_name)
            self.removals += 1

    def remove_walk(self, walk_id: int) -> str:
        """Erase one walk, and return whose it was. A person's last walk takes the name with it."""
        if not isinstance(walk_id, Integral) or isinstance(walk_id, bool):
            raise InputError(f"a walk's id is a whole number, not {walk_id!r}")
        with self._store.transaction("write"):
            self.removals += 1
            return self._store.erase_walk(int(walk_id))

    def remove(self, name: str, *more: str) -> int:
        """Erase these people, who must all be enrolled, and return how many walks went."""
        names = [check_label(each) for each in (name, *more)]
        with self._store.transaction("write"):
            people = {self._store.person(each) for each in names}
            self.removals += 1
            return sum(map(self._store.erase, people))

    def removed_among(self, names: Iterable[str], mark: int | None = None) -> tuple[set[str], int]:
        """Those of `names`, which this gallery once gave, that it no longer holds, and a mark for the next call.

        With the last call's mark, no name is looked up unless the gallery has changed since.
        """
        with self._store.transaction() as revision:
            return {name for name in names if revision != mark and self._store.find(name) is None}, revision

    def adapt(
        self,
        walks: Any = None,
        cameras: Sequence[str | None] | None = None,
        fps: float | None = None,
        image_size: ImageSize | None = None,
        *,
        directions: Sequence[Any] | None = None,
        plot: str | os.PathLike[str] | None = None,
    ) -> SiteAdapter:
        """Learn each fixed camera from walks without names, or else from the enrolled ones, and use that from now on.

        Walks that the quality gate refuses are left out, and no walk is kept. Where the cameras saw too few, the
        adapter has no `cameras` and the gallery stays as it was. `plot` is a picture file for the cameras' floors.
        """
        enrolled = Walks.of([])
        try:
            with self._embedded() as (vectors, _):
                enrolled = vectors.fetch(at_most(np.arange(self._store.last_walk()) + 1, MOST_TO_ADAPT).tolist())[1]
        except MissingGallery:
            if walks is None:
                raise
        footage = enrolled
        if walks is not None:
            sequences = intake.as_sequences(walks, fps, image_size)
            footage, directions = adapting.observe_footage(self.sdk, sequences, cameras, directions)
        elif not len(enrolled) or cameras is not None or directions is not None:
            raise InputError("there are no walks to adapt to: give some, or enrol people first")
        model = Calibration.from_dict(self.sdk.info.calibration)
        adapter = adapting.fit_adapter(footage, directions, enrolled, model, None if plot is None else Path(plot))
        if adapter.cameras:
            with self._store.transaction("create"):
                self._tuning().set_adapter(adapter)
        return adapter

    def calibrate(
        self,
        walks: Any,
        names: Sequence[str],
        cameras: Sequence[str | None] | None = None,
        rate: float | None = None,
        fps: float | None = None,
        image_size: ImageSize | None = None,
        *,
        plot: str | os.PathLike[str] | None = None,
    ) -> Calibration:
        """Set thresholds from this site's own named walks, which need not be enrolled and are not kept.

        `rate` becomes the gallery's default. `plot` is a picture file for the walks' DET curve.
        """
        sequences = intake.as_sequences(walks, fps, image_size)
        with self._store.transaction():
            rate = self._tuning().calibration(self.sdk.info.calibration).rate if rate is None else check_rate(rate)
        target = None if plot is None else Path(plot)
        calibration = adapting.fit_calibration(self.sdk, sequences, names, cameras, rate, target)
        with self._store.transaction("write"):
            self._tuning().set_calibration(calibration)
        return calibration

    def moved_cameras(self) -> list[str]:
        """Those that seem to have moved or zoomed since `adapt`, by the walks that this instance was asked about."""
        with self._store.transaction():
            return sorted(map(str, self._search.monitor.moved)) if self._search else []

    def duplicates(self) -> list[tuple[str, str]]:
        """Pairs of names whose walks seem to be one person's."""
        with self._searching() as search:
            return list(search.matcher.twins) if search.matcher else []

    @property
    def adapter(self) -> SiteAdapter | None:
        with self._store.transaction():
            return self._tuning().adapter()

    @property
    def calibration(self) -> Calibration:
        """The one in use: the site's, or else the model's."""
        with self._store.transaction():
            return self._tuning().calibration(self.sdk.info.calibration)

    def reset_tuning(self) -> None:
        """Forget every model's adapter and calibration, and the chosen rate."""
        with self._store.transaction("write"):
            clear_tuning(self._store.db)

    def reembed(self, progress: Progress | None = None) -> None:
        """Embed now any walks that this model has not seen. Otherwise the next search does."""
        catch_up(self._store, self.sdk, progress)

    def export(self, path: Location) -> int:
        """Write the gallery to a new file, which on POSIX only its owner can read. Returns the number of walks."""
        return export_gallery(self._store, path)

    def import_from(self, location: Location) -> int:
        """Add every walk of an export or another gallery, all or none. Returns how many were new."""
        return import_gallery(location, self._store)

    def close(self) -> None:
        """Release the connection and the vectors in memory. The `sdk` stays open."""
        self._store.close()
        self._search = None

    def __enter__(self) -> "Gallery":
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Gallery({self._store.db.label!r})"

    def _tuning(self) -> Tuning:
        return Tuning(self._store.db, self.sdk.fingerprint)

    @contextmanager
    def _searching(self) -> Iterator[Search]:
        with self._embedded() as (vectors, revision):
            self._search = self._search or Search(self._store, self.sdk)
            self._search.update(vectors, revision)
            yield self._search

    @contextmanager
    def _embedded(self) -> Iterator[tuple[Vectors, int]]:
        """The vectors of at least every walk enrolled before this call, whichever model enrolled it; the revision."""
        goal = None
        while True:
            with self._store.transaction() as revision:
                if self._history != self._store.history:
                    self._history, self._search, goal = self._store.history, None, None
                vectors = Vectors(self._store.db, self.sdk.fingerprint)
                if vectors.embedded >= (self._store.last_walk() if goal is None else goal):
                    yield vectors, revision
                    return
            goal = catch_up(self._store, self.sdk)

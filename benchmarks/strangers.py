"""How often a gallery names strangers, and its own people: `python -m benchmarks.strangers [DATA ...]`."""

import argparse
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from benchmarks.timing import print_table
from gait_sdk import GaitSDK, Gallery
from gait_sdk.gallery import UnusableWalk, Walk
from gait_sdk.poses.sequence import as_sequence
from training.datasets import open_dataset
from training.simulation.site import simulate_site

CAMERAS, ENROLLING = 4, 2  # people are enrolled from the first two
STRANGERS = 25  # at each site
SEED = 11  # not that of the sites which models are calibrated on
COLUMNS = ["Strangers named", "Rightly named", "Wrongly named", "False accepts of `verify`"]


def outcomes(sdk: GaitSDK, enrolled: Sequence[Walk], probes: Sequence[Walk]) -> Counter[str]:
    """With default settings. A walk that the quality gate refuses counts as not named."""
    counts, rng = Counter[str](), np.random.default_rng(SEED)
    with tempfile.TemporaryDirectory() as folder, Gallery(Path(folder, "people.db"), sdk, create=True) as gallery:
        for named in enrolled:
            with suppress(UnusableWalk):
                gallery.enroll_many([named])
        names = gallery.names()
        for name, walk, camera in probes if names else ():
            said = gallery.identify(walk, camera=camera).name
            if name in names:
                counts.update(known=1, right=said == name, wrong=said not in (name, None))
            else:
                claim = gallery.verify(names[rng.integers(len(names))], walk, camera=camera)
                counts.update(strangers=1, named=said is not None, accepted=claim.accepted)
    return counts


def cells(counts: Counter[str]) -> list[str]:
    shares = [("named", "strangers"), ("right", "known"), ("wrong", "known"), ("accepted", "strangers")]
    return [f"{counts[part] / max(counts[whole], 1):.1%} of {counts[whole]:,}" for part, whole in shares]


def simulated_rows(sdk: GaitSDK, sizes: Sequence[int], sites: int) -> Iterator[list[str]]:
    """Each site has new people and cameras. Probes are other walks, past every camera."""
    for size in sizes:
        counts = Counter[str]()
        for site in range(sites):
            made = simulate_site(STRANGERS + size, CAMERAS, 1, 2, SEED + 1000 * size + site)
            walks, names, cameras = made.walks, map(str, made.person), map(str, made.camera)
            labelled = [Walk(*labels) for labels in zip(names, walks, cameras, strict=True)]
            first, second = labelled[::2], labelled[1::2]
            enrolled = [walk for walk in first[STRANGERS * CAMERAS :] if int(str(walk.camera)) < ENROLLING]
            counts.update(outcomes(sdk, enrolled, second[: 2 * STRANGERS * CAMERAS]))
        yield [str(size), *cells(counts)]


def recorded_rows(sdk: GaitSDK, sources: Sequence[Path]) -> Iterator[list[str]]:
    """Every second test person is enrolled, and then the others are."""
    for source in sources:
        test, counts = open_dataset(source).test, Counter[str]()
        walks = [Walk(str(test.subject[i]), as_sequence(test[i]), str(test.view[i]) or None) for i in range(len(test))]
        for half in (0, 1):
            enrolled = np.flatnonzero(test.in_gallery & np.isin(test.subject, test.people[half::2]))
            counts.update(
                outcomes(sdk, [walks[i] for i in enrolled], [walks[i] for i in np.flatnonzero(test.is_probe)])
            )
        yield [source.stem, *cells(counts)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="*", type=Path, help="data sets to measure instead of simulated galleries")
    parser.add_argument("--model", help="an embedder.onnx or engine.plan; by default the bundled model")
    parser.add_argument("--sizes", nargs="+", type=int, default=[1, 10, 50, 200], help="people in a simulated gallery")
    parser.add_argument("--sites", type=int, default=10, help="simulated galleries of each size")
    arguments = parser.parse_args()
    with GaitSDK(arguments.model, threads=1) as sdk:
        if arguments.data:
            print_table(["Set", *COLUMNS], recorded_rows(sdk, arguments.data))
        else:
            print_table(["Simulated people enrolled", *COLUMNS], simulated_rows(sdk, arguments.sizes, arguments.sites))


if __name__ == "__main__":
    main()

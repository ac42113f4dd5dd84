"""How often simulated galleries of each size name strangers, and their own people: `python -m benchmarks.strangers`."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.timing import print_table
from gait_sdk import GaitSDK, Gallery
from gait_sdk.gallery import Walk
from training.evaluation.naming import Naming, Tally, enrol
from training.simulation.site import simulate_site

CAMERAS, STRANGERS = 4, 25
SEED = 11  # not that of the sites which models are calibrated on


def measure(sdk: GaitSDK, size: int, sites: int) -> Naming:
    """People are enrolled at every camera on one day, and asked about walk by walk on the next."""
    tally = Tally()
    for number in range(sites):
        site = simulate_site(STRANGERS + size, CAMERAS, 2, 1, SEED + 1000 * size + number)
        walks = [
            Walk(str(person), walk, str(camera))
            for walk, person, camera in zip(site.walks, site.person, site.camera, strict=True)
        ]
        enrolled, asked = (site.day == 0) & (site.person >= STRANGERS), (site.day == 1) & (site.person < 2 * STRANGERS)
        with tempfile.TemporaryDirectory() as folder, Gallery(Path(folder, "people.db"), sdk) as gallery:
            enrol(gallery, [walks[row] for row in enrolled.nonzero()[0]], adapt=True)
            tally.ask(gallery, [[walks[row]] for row in asked.nonzero()[0]])
    return tally.figures()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="an embedder.onnx or engine.plan; by default the bundled model")
    parser.add_argument("--sizes", nargs="+", type=int, default=[1, 3, 10, 50, 400], help="people in a gallery")
    parser.add_argument("--sites", type=int, default=10, help="galleries of each size")
    arguments, rows = parser.parse_args(), []
    with GaitSDK(arguments.model, threads=1) as sdk:
        for size in arguments.sizes:
            got = measure(sdk, size, arguments.sites)
            named, strangers = (
                f"{got.named:.0f}% of {got.questions:,}",
                f"{got.strangers_named:.1f}% of {got.strangers:,}",
            )
            rows.append([str(size), named, f"{got.misnamed:.1f}%", strangers])
    print_table(["People enrolled", "Named", "Misnamed", "Strangers named"], rows)


if __name__ == "__main__":
    main()

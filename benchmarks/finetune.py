"""How many more walks a gallery names once the model is fine-tuned on it, and how many more strangers.

    python -m benchmarks.finetune [SET ...] [--from CHECKPOINT]

People are enrolled and adapted to as in `gait-train evaluate`'s site setting, with a fifth at a time as strangers, who
are not fine-tuned on either. Without a set, the sites are simulated, and people are asked about on other days.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.timing import print_table
from training.checkpoint import checkpoint_path
from training.datasets import Dataset, WalkSet, open_dataset
from training.datasets.gallery import PROTOCOL
from training.evaluation.naming import FOLDS, splits, splits_by_role
from training.fit.distributed import distributed_context
from training.fit.finetune import plan
from training.fit.finetune_trials import Split, compare
from training.fit.settings import Choices
from training.simulation.site import simulate_site

# People enrolled, cameras, days enrolled, and walks a day past each camera.
SITES = [(9, 6, 1, 1), (10, 2, 3, 2), (6, 4, 1, 4), (4, 3, 2, 1)] * 3
STRANGERS = 24


def simulated() -> Iterator[Split]:
    for seed, (people, cameras, days, passes) in enumerate(SITES):
        site = simulate_site(people + STRANGERS, cameras, days + 1, passes, seed)
        walks = WalkSet.of(site.walks, site.person, site.camera, site.day)
        yield walks.select((site.day < days) & (site.person < people)), walks.select(site.day == days)


def folded(dataset: Dataset) -> Iterator[Split]:
    walks = dataset.scored_walks()
    for strangers in np.array_split(np.random.default_rng(0).permutation(walks.people), FOLDS):
        for at_site, enrolled, asked in splits(walks, splits_by_role(walks, dataset.protocol)):
            if at_site:
                known = walks.select(enrolled & ~np.isin(walks.subject, strangers))
                yield known, walks.select(asked & np.isin(walks.subject, [*strangers, *known.people]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", nargs="*", type=Path)
    parser.add_argument("--from", dest="source", default="default")
    options, rows = parser.parse_args(), []
    sets = {path.stem: folded(open_dataset(path)) for path in options.sets}
    for name, each in (sets or {"Simulated": simulated()}).items():
        trials = list(each)
        first = trials[0][0]
        dataset = Dataset(Path(name), "gallery", PROTOCOL, first, first.select(np.zeros(0, int)))
        with distributed_context() as context:
            job = plan(dataset, checkpoint_path(options.source), Choices(), Path())
            report = compare(job, trials, context)
        shares = [(f.named, f.misnamed, f.strangers_named) for f in (report.before, report.after)]
        rows.append([name, *(f"{before:.1f} → {after:.1f}" for before, after in zip(*shares, strict=True))])
    print_table(["Set", "Named, %", "Misnamed", "Strangers named"], rows)


if __name__ == "__main__":
    main()

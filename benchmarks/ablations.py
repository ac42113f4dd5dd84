"""The paper's ablations at the default size: rank-1 of each variant, over several seeds.

    python -m benchmarks.ablations --test A_test.npz B_test.npz --out FOLDER [--generator default]

Repeat the command to go on after an interruption, or to print the table again. All variants and seeds with the full
set of L·U views share one LUGAN, which is that of `--generator` if given.
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path
from statistics import mean

from benchmarks.timing import print_table
from gait_sdk.errors import GaitError
from gait_sdk.files import atomic_path
from training.checkpoint import load_model
from training.datasets import open_dataset
from training.fit.data import Part, split
from training.fit.distributed import DistributedContext, distributed_context
from training.fit.folder import RunFolder
from training.fit.run import Job, train
from training.fit.settings import Choices
from training.fit.starting import generator_path
from training.fit.validation import score
from training.models import GaitModel

VARIANTS: dict[str, tuple[str, Choices]] = {
    "full": ("Full model", Choices()),
    "no-views": ("No generated views", Choices(views=())),
    "plain": ("Plain graph convolution", Choices(levels=())),
    "no-blocks": ("No hypergraph blocks", Choices(blocks=False)),
    "joint": ("Joint level alone", Choices(levels=("joint",))),
    "part": ("Part level alone", Choices(levels=("part",))),
    "body": ("Body level alone", Choices(levels=("body",))),
    "direct-q": ("Q predicted directly", Choices(direct_q=True)),
    "three-views": ("Views 0°, 90° and 180° only", Choices(views=(0.0, 90.0, 180.0))),
}


def trained(
    name: str, choices: Choices, parts: list[Part], out: Path, lender: Path | None, context: DistributedContext
) -> GaitModel:
    def job(choices: Choices, folder: RunFolder, generator: Path | None, lugan_only: bool) -> Job:
        settings = choices.settings(parts)
        settings = replace(settings, schedule=replace(settings.schedule, validations=0))
        return Job(settings, parts, folder.path, generator, lugan_only=lugan_only, calibrate=False)

    run, generator = RunFolder(out / f"{name}-seed{choices.seed}"), None
    if run.model.exists():
        return load_model(run.path).to(context.device)
    if lender and choices.views is None and not choices.direct_q:
        generator = lender
    elif choices.views != ():
        lugan = RunFolder(out / f"lugan-{name if choices.views or choices.direct_q else 'full'}")
        if not lugan.lugan.exists():
            train(job(replace(choices, seed=0, levels=None, blocks=True), lugan, None, True), context)
        generator = lugan.lugan
    return train(job(choices, run, generator, False), context)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--train", nargs="*", type=Path, default=[], help="none: simulated people alone")
    parser.add_argument("--test", nargs="+", type=Path, required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--steps", type=int, default=1500)
    parser.add_argument("--lugan-steps", type=int, default=3000)
    parser.add_argument("--generator", type=generator_path, help="a run or checkpoint whose LUGAN to take")
    parser.add_argument("--people", type=int, help="in a batch")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1])
    parser.add_argument("--only", nargs="+", choices=VARIANTS, default=list(VARIANTS))
    options = parser.parse_args()

    parts = split([open_dataset(path) for path in options.train], share=0)
    tests = {path.stem: open_dataset(path).scored_walks() for path in options.test}
    budget = {"steps": options.steps, "lugan_steps": options.lugan_steps, "people": options.people}
    setup, record = (
        {**budget, "data": [part.digest for part in parts], "generator": str(options.generator)},
        options.out / "scores.json",
    )
    known = json.loads(record.read_text()) if record.exists() else {"setup": setup}
    if known["setup"] != setup:
        raise GaitError(f"{options.out} holds ablations with other steps or data: give another --out")
    with distributed_context() as context:
        for seed in options.seeds:  # outermost, so that an early stop leaves one whole table
            for name in options.only:
                scores = known.setdefault(f"{name}-seed{seed}", {})
                if tests.keys() - scores.keys():
                    model = trained(
                        name,
                        replace(VARIANTS[name][1], seed=seed, **budget),
                        parts,
                        options.out,
                        options.generator,
                        context,
                    )
                    scores |= {test: score(model, walks).rank1.mean.value for test, walks in tests.items()}
                    with atomic_path(record) as partial:
                        partial.write_text(json.dumps(known, indent=2))

    def cell(name: str, test: str) -> str:
        values = [known[f"{name}-seed{seed}"][test] for seed in options.seeds]
        return f"{mean(values):.1f} ({', '.join(f'{value:.1f}' for value in values)})"

    print(f"Rank-1 in percent after {options.steps:,} steps: the mean, then each seed.\n")
    print_table(["Variant", *tests], ([VARIANTS[n][0], *(cell(n, test) for test in tests)] for n in options.only))


if __name__ == "__main__":
    main()

"""`gait demo`: the whole path, from keypoints to names, with nothing to download."""

from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from gait_sdk.cli.options import model_options

NAMES = ("Ana", "Ben", "Chen", "Dara", "Eli", "Femi", "Gus", "Hana")
STRANGERS = 2


@click.command("demo")
@model_options
def command(model: str | None, device: str | None) -> None:
    """Enrol and identify simulated walkers across camera views."""
    from rich.console import Console
    from rich.table import Table

    from gait_sdk import GaitSDK, Gallery
    from gait_sdk.model.demo_walks import load_demo_walks

    walks = load_demo_walks()
    people, views = NAMES, sorted({walk.view for walk in walks})
    enrolled, home = people[:-STRANGERS], views.pop(len(views) // 2)
    probes = {(NAMES[walk.person], walk.view): walk.poses for walk in walks}
    table, outcomes = Table("Walker", *(f"Seen from {view}°" for view in views)), Counter[str]()

    with (
        GaitSDK(model, device) as sdk,
        TemporaryDirectory() as folder,
        Gallery(Path(folder, "demo.db"), sdk) as gallery,
    ):
        for walk in walks:
            if NAMES[walk.person] in enrolled and walk.view == home:
                gallery.enroll(NAMES[walk.person], walk.poses, camera=f"{home}°")
        for person in people:
            cells = []
            for view in views:
                result = gallery.identify(probes[person, view], camera=f"{view}°")
                outcome, text = _judge(
                    person, person in enrolled, result.name, [each.name for each in result.candidates]
                )
                outcomes[outcome] += 1
                cells.append(text)
            table.add_row(person if person in enrolled else f"{person} (stranger)", *cells)

    console = Console(highlight=False)
    console.print("These walkers are [bold]simulated[/]. Real people are much harder: see the model card.\n")
    console.print(f"{len(enrolled)} people are enrolled from a camera at {home}°, and {STRANGERS} strangers are not.")
    console.print("Other cameras then ask who is walking:")
    console.print(table)
    console.print(
        f"Enrolled people: {outcomes['right']} of {len(enrolled) * len(views)} walks named rightly, "
        f"{outcomes['wrong']} wrongly, {outcomes['unsure']} left unknown.\n"
        f"Strangers: {outcomes['refused']} of {STRANGERS * len(views)} walks left unknown.\n\n"
        "With your own keypoints, start at `gait inspect FILE` and `gait enroll --help`."
    )


def _judge(person: str, enrolled: bool, named: str | None, candidates: list[str]) -> tuple[str, str]:
    """What became of one walk, and the table's text for it."""
    if named == person:
        return "right", f"[green]{named}[/]"
    if named is not None:
        return "wrong" if enrolled else "let in", f"[red]{named} (wrong)[/]"
    if not enrolled:
        return "refused", "[green]unknown[/]"
    return "unsure", "[yellow]unknown[/]" + (f" (closest: {candidates[0]})" if candidates else "")

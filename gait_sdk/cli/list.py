"""`gait list`: who is enrolled."""

import csv
import io

import click

from gait_sdk.cli import galleries
from gait_sdk.cli.shell import printable


@click.command("list")
@galleries.gallery_argument
@galleries.json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print the result as CSV, for a spreadsheet.")
def command(location: str, as_json: bool, as_csv: bool) -> None:
    """List a gallery's people, with their walks and cameras.

    GALLERY is a file or a postgresql:// URL. Exits with 0, or 2 on an error.
    """
    from rich.cells import cell_len

    from gait_sdk.gallery import Gallery

    if as_json and as_csv:
        raise click.UsageError("choose --json or --csv")
    with Gallery(location) as gallery:
        people = gallery.people()
    if as_csv:
        table = io.StringIO()
        writer = csv.writer(table, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(["name", "walks", "cameras"])
        writer.writerows([_cell(person.name), person.walks, _cell(", ".join(person.cameras))] for person in people)
        click.echo(table.getvalue(), nl=False)
        return
    names = [printable(p.name if p.name == p.name.strip() else repr(p.name)) for p in people]  # or spaces do not show
    width = min(max(map(cell_len, names), default=0), 40)
    lines = [
        f"{name}{' ' * (width - cell_len(name))}  {p.walks:>4} {'walks' if p.walks > 1 else 'walk '}"
        f"  {', '.join(p.cameras)}".rstrip()
        for name, p in zip(names, people, strict=True)
    ]
    if not (people or as_json):
        click.echo("No one is enrolled.", err=True)
    galleries.report(as_json, {"people": [person.to_dict() for person in people]} if as_json else None, lines)


def _cell(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe marks it as text."""
    text = printable(text)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text

"""`gait doctor`."""

import json
from dataclasses import asdict

import click

from gait_sdk.cli.options import model_options
from gait_sdk.cli.shell import EXIT_NO, printable

COLOURS = {"ok": "green", "absent": None, "problem": "red"}


@click.command("doctor")
@model_options
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")
def command(model: str | None, device: str | None, as_json: bool) -> None:
    """Show what is installed, what will be used, and what is wrong.

    Exits with 1 if something is wrong. A missing extra or GPU is not.
    """
    from gait_sdk.doctor import examine

    findings = examine(model, device)
    if as_json:
        click.echo(json.dumps([asdict(finding) for finding in findings], indent=2))
    else:
        for finding in findings:
            state = click.style(f"{finding.state:8}", fg=COLOURS[finding.state])
            click.echo(f"{state}{finding.subject:15}{printable(' '.join(finding.detail.split()))}")
    if any(finding.state == "problem" for finding in findings):
        raise SystemExit(EXIT_NO)

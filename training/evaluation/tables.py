"""A report as lines of text."""

from collections.abc import Iterator

from gait_sdk.cli.shell import printable
from training.datasets.dataset import summarise
from training.evaluation.metrics import Figures, ViewTable
from training.evaluation.naming import SETTINGS, Naming
from training.evaluation.report import VARIANTS, Report

LABEL_WIDTH = 24


def report_lines(report: Report, width: int = 120) -> Iterator[str]:
    walks, protocol, first = report.embedded.walks, report.dataset.protocol, report.results["model"]
    yield f"{report.model} on {report.dataset.source}"
    yield f"{len(walks.people):,} people, {walks.in_gallery.sum():,} gallery walks, {first.probes:,} probes."
    yield "Percent, with the 95% interval over people."
    yield from summarise(report.embedded.skipped)
    for variant, figures in report.results.items():
        yield from ["", VARIANTS[variant]]
        rows = (
            {name.upper(): table for name, table in figures.conditions.items()} if len(figures.conditions) > 1 else {}
        )
        rows["All"] = figures.rank1
        if figures.absent or protocol.both_figures:
            rows["Enrolled only"] = figures.rank1_enrolled_only
        if protocol.cross_view:
            yield from _view_table(figures.views, rows, width)
        yield from _summary(figures, rows)
    if first.absent:
        yield ""
        yield f"{first.absent:,} times a probe's person was not in the gallery that it was matched against."
        yield 'That counts as an error, except under "Enrolled only".'
    if report.naming:
        yield from ["", *_naming_table(report.naming)]
    if error := report.joint_error:
        yield from ["", f"Joint error to the true target view, in mm, on {error.walks} walks"]
        for label, figure in (("Generated", error.generated), ("Unchanged", error.unchanged), ("Gain", error.gain)):
            yield f"  {label:<{LABEL_WIDTH}}{figure}"
    yield from ["", *report.notes] if report.notes else []


def _naming_table(naming: dict[str, Naming]) -> Iterator[str]:
    yield "A gallery at its default settings. These flatter if the probes share a recording with the enrolment."
    margin = max(map(len, SETTINGS.values()))
    yield f"  {'':<{margin}}   Rank-1    Named Misnamed     Cllr  Strangers named"
    for setting, each in naming.items():
        cells = [(each.rank1, 1), (each.named, 1), (each.misnamed, 1), (each.cllr, 2), (each.strangers_named, 1)]
        row = "".join(("-" if value is None else f"{value:.{digits}f}").rjust(9) for value, digits in cells)
        yield f"  {SETTINGS[setting]:<{margin}}{row} of {each.strangers:,}"


def _view_table(views: tuple[str, ...], rows: dict[str, ViewTable], width: int) -> Iterator[str]:
    """Rank-1 per probe view. Columns that do not fit go on in another block."""
    headings = [printable(view or "unknown")[:24] for view in views] + ["Mean"]
    cells = {"Rank-1 by probe view": headings} | {
        label: ["-" if value is None else f"{value:.1f}" for value in [*table.by_probe_view, table.mean.value]]
        for label, table in rows.items()
    }
    column, margin = max(5, *map(len, headings)) + 1, max(map(len, cells))
    step = max(1, (width - margin - 2) // column)
    for start in range(0, len(headings), step):
        for label, row in cells.items():
            yield f"  {label:<{margin}}" + "".join(cell.rjust(column) for cell in row[start : start + step])
        yield ""


def _summary(figures: Figures, rows: dict[str, ViewTable]) -> Iterator[str]:
    lines = {"Rank-1": figures.rank1.mean}
    lines |= {f"Rank-1, {label}": table.mean for label, table in rows.items() if label != "All"}
    lines |= {"Rank-5": figures.rank5, "mAP": figures.mean_average_precision}
    if figures.verification:
        lines["EER"] = figures.verification.eer
    yield from (f"  {label + ' ':<{LABEL_WIDTH}}{figure}" for label, figure in lines.items())

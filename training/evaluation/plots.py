"""A report as PNG files."""

from pathlib import Path

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.figure import Figure

from gait_sdk.cli.shell import printable
from gait_sdk.figures import save_figure
from gait_sdk.matching.scoring.det import det_figure
from training.datasets.labels import sorted_views
from training.evaluation.report import VARIANTS, Report
from training.evaluation.skeleton_plot import skeletons

TSNE_PEOPLE, TSNE_WALKS = 10, 600


def write_plots(report: Report, folder: Path) -> list[str]:
    """The names written. A plot that this report has no data for is removed, lest an earlier one pass for it."""
    written = []
    with rc_context({"text.parse_math": False}):  # a camera may be called "$1"
        for name, draw in {"views": _views, "cmc": _cmc, "det": _det, "tsne": _tsne, "skeletons": _skeletons}.items():
            path, figure = folder / f"{name}.png", draw(report)
            if figure is None:
                path.unlink(missing_ok=True)
                continue
            save_figure(figure, path)
            written.append(path.name)
    return written


def _label(view: str) -> str:
    return printable(view or "unknown")[:24]


def _views(report: Report) -> Figure | None:
    if not report.dataset.protocol.cross_view:
        return None
    figures = report.results["model"]
    matrix, count = np.array(figures.rank1.matrix, float), len(figures.views)
    side = min(14.0, 3.5 + 0.3 * count)
    figure = Figure((side + 1.2, side), layout="constrained")
    axes = figure.subplots()
    figure.colorbar(axes.imshow(matrix, vmin=0, vmax=100, cmap="viridis"), label="Rank-1, %")
    labels = list(map(_label, figures.views))
    axes.set_xticks(range(count), labels, rotation=90 * (count > 20 or max(map(len, labels)) > 4))
    axes.set_yticks(range(count), labels)
    axes.set(xlabel="Gallery view", ylabel="Probe view", title=f"Rank-1 {figures.rank1.mean}")
    for row, column in np.argwhere(np.isfinite(matrix)) if count <= 20 else ():
        value = matrix[row, column]
        axes.text(column, row, f"{value:.0f}", ha="center", va="center", color="black" if value > 55 else "white")
    return figure


def _cmc(report: Report) -> Figure:
    figure = Figure((6, 4.5), layout="constrained")
    axes = figure.subplots()
    for variant, figures in report.results.items():
        axes.plot(range(1, len(figures.cmc) + 1), figures.cmc, marker=".", label=VARIANTS[variant])
    axes.set(xlabel="Rank", ylabel="Probes whose person is found, %", title="Cumulative match curve")
    axes.set(ylim=(0, 101), xticks=[1, 5, 10, 15, 20])
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right", fontsize="small")
    return figure


def _det(report: Report) -> Figure | None:
    curves = {
        f"{VARIANTS[variant]}: EER {curve.eer.value:.1f}": (curve.false_accept, curve.false_reject)
        for variant, figures in report.results.items()
        if (curve := figures.verification)
    }
    return det_figure(curves, "Detection error trade-off of the cosine") if curves else None


def _tsne(report: Report) -> Figure | None:
    """A good model's clusters are people on the left, and mixed views on the right."""
    from sklearn.manifold import TSNE

    walks = report.embedded.walks
    rows = np.flatnonzero(np.isin(walks.subject, walks.people[:TSNE_PEOPLE]))
    rows = np.random.default_rng(0).permutation(rows)[:TSNE_WALKS]
    vectors = report.embedded.embeddings[rows]
    if len(np.unique(vectors, axis=0)) < 4:
        return None
    points = TSNE(perplexity=min(30, (len(rows) - 1) / 3), max_iter=500, random_state=0).fit_transform(vectors)
    figure = Figure((11, 5), layout="constrained")
    by_person, by_view = figure.subplots(1, 2)
    person = np.unique(walks.subject[rows], return_inverse=True)[1]
    by_person.scatter(*points.T, c=colormaps["tab10"](person), s=14)
    by_person.set_title(f"t-SNE of {person.max() + 1} people's walks, by person")
    views = sorted_views(walks.view[rows])
    for view, colour in zip(views, colormaps["turbo"](np.linspace(0.05, 0.95, len(views))), strict=True):
        by_view.scatter(*points[walks.view[rows] == view].T, color=colour, s=14, label=_label(view))
    by_view.set_title("The same, by view")
    if len(views) <= 20:
        figure.legend(loc="outside right center", fontsize="small")
    for axes in (by_person, by_view):
        axes.set(xticks=[], yticks=[])
    return figure


def _skeletons(report: Report) -> Figure | None:
    return skeletons(report.example) if report.example else None

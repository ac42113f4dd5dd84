"""A report as PNG files."""

from collections.abc import Sequence
from pathlib import Path
from statistics import NormalDist

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.figure import Figure

from gait_sdk.cli.shell import printable
from gait_sdk.files import atomic_path
from training.datasets.labels import sorted_views
from training.evaluation.report import VARIANTS, Report
from training.evaluation.skeleton_plot import skeletons

TSNE_PEOPLE, TSNE_WALKS = 10, 600
_DET_TICKS = (0.01, 0.1, 1, 5, 20, 50, 80, 95)


def write_plots(report: Report, folder: Path) -> list[str]:
    """The names written. A plot that this report has no data for is removed, lest an earlier one pass for it."""
    written = []
    with rc_context({"text.parse_math": False}):  # a camera may be called "$1"
        for name, draw in {"views": _views, "cmc": _cmc, "det": _det, "tsne": _tsne, "skeletons": _skeletons}.items():
            path, figure = folder / f"{name}.png", draw(report)
            if figure is None:
                path.unlink(missing_ok=True)
                continue
            with atomic_path(path) as partial:
                figure.savefig(partial, dpi=110)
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
    def deviate(percent: Sequence[float]) -> np.ndarray:
        return np.vectorize(NormalDist().inv_cdf)(np.clip(np.divide(percent, 100), 1e-7, 1 - 1e-7))

    rates = {variant: figures.verification for variant, figures in report.results.items() if figures.verification}
    if not rates:
        return None
    figure = Figure((6, 6), layout="constrained")
    axes = figure.subplots()
    for variant, curve in rates.items():
        label = f"{VARIANTS[variant]}: EER {curve.eer.value:.1f}"
        axes.plot(deviate(curve.false_accept), deviate(curve.false_reject), label=label)
    ticks, labels = deviate(_DET_TICKS), [f"{tick:g}" for tick in _DET_TICKS]
    ends = (ticks[0], float(deviate([99])[0]))
    axes.plot(ends, ends, color="grey", linestyle=":", linewidth=1)
    axes.set_xticks(ticks, labels)
    axes.set_yticks(ticks, labels)
    axes.set(xlim=ends, ylim=ends, xlabel="False accepts, %", ylabel="False rejects, %")
    axes.set_title("Detection error trade-off of the cosine")
    axes.grid(alpha=0.3)
    axes.legend(loc="lower left", fontsize="small")
    return figure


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

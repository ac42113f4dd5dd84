"""Detection error trade-off plots: false accepts against false rejects, on normal deviate scales."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import NormalDist

import numpy as np
from matplotlib.figure import Figure

from gait_sdk.errors import InputError
from gait_sdk.figures import save_figure

Percents = Sequence[float] | np.ndarray

_TICKS = (0.01, 0.1, 1, 5, 20, 50, 80, 95)


def det_figure(curves: Mapping[str, tuple[Percents, Percents]], title: str) -> Figure:
    """`curves` gives false accepts and false rejects in percent, by label."""
    figure = Figure((6, 6), layout="constrained")
    axes = figure.subplots()
    for label, (accepts, rejects) in curves.items():
        axes.plot(_deviate(accepts), _deviate(rejects), label=label)
    ticks, labels = _deviate(_TICKS), [f"{tick:g}" for tick in _TICKS]
    ends = (ticks[0], float(_deviate([99])[0]))
    axes.plot(ends, ends, color="grey", linestyle=":", linewidth=1)
    axes.set_xticks(ticks, labels)
    axes.set_yticks(ticks, labels)
    axes.set(xlim=ends, ylim=ends, xlabel="False accepts, %", ylabel="False rejects, %", title=title)
    axes.grid(alpha=0.3)
    axes.legend(loc="lower left", fontsize="small")
    return figure


def plot_site(genuine: np.ndarray, impostor: np.ndarray, rate: float, title: str, target: Path) -> None:
    """From the scores of true claims and of false ones."""
    if not len(genuine):
        raise InputError("a DET plot needs someone with two usable walks")
    accepts = np.sort(np.append(np.geomspace(1e-4, 1, 200), rate))
    rejects = np.searchsorted(np.sort(genuine), np.quantile(impostor, 1 - accepts)) / len(genuine)
    label = f"{rejects[np.searchsorted(accepts, rate)]:.0%} false rejects at {100 * rate:g}% false accepts"
    save_figure(det_figure({label: (100 * accepts, 100 * rejects)}, title), target)


def _deviate(percent: Percents) -> np.ndarray:
    return np.vectorize(NormalDist().inv_cdf)(np.clip(np.divide(percent, 100), 1e-7, 1 - 1e-7))

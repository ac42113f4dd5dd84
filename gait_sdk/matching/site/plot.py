"""A picture of each camera's floor, and of the sizes measured on it."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from gait_sdk.figures import save_figure
from gait_sdk.matching.site.floor import Floors
from gait_sdk.matching.walks import Walks

MOST_CAMERAS = 12


def plot_floors(floors: Floors, walks: Walks, target: Path) -> None:
    sizes, numbers = floors.read(walks)[0], floors.index.find(walks.cameras)
    shown = floors.cameras[:MOST_CAMERAS]
    figure = Figure((10, 0.5 + 2.6 * len(shown)), layout="constrained")
    figure.suptitle(
        f"One person's size varies by {100 * floors.fits[0].variance ** 0.5:.1f}% between cameras"
        + f" (the first {MOST_CAMERAS} of {len(floors.cameras)} are shown)" * (len(floors.cameras) > MOST_CAMERAS)
    )
    panels = figure.subplots(len(shown), 2, squeeze=False, width_ratios=(2, 1))
    for number, (camera, (picture, spread)) in enumerate(zip(shown, panels, strict=True)):
        own = (numbers == number) & (sizes.precision > 0)
        feet, margin = walks.measures["feet"][own], 0.2 * floors[camera].scale
        x, y = (np.linspace(part.min() - margin, part.max() + margin, 40) for part in (feet.real, feet.imag))
        contours = picture.contourf(x, y, floors[camera].lengths(x + 1j * y[:, None]), 12, cmap="Blues")
        figure.colorbar(contours, label="Torso + leg, px")
        picture.plot(feet.real.T, feet.imag.T, color="darkorange", linewidth=0.7)
        picture.set_title(", ".join(filter(None, camera)), parse_math=False)
        picture.set(xlabel="Feet, x", ylabel="Feet, y")
        picture.invert_yaxis()
        spread.hist(100 * np.expm1(sizes.value[own]).clip(-0.3, 0.3), np.linspace(-30, 30, 41))
        spread.set(xlabel="Body size, % from the usual", ylabel="Walks")
    save_figure(figure, target)

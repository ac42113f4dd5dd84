"""Writing a plot."""

from pathlib import Path
from typing import TYPE_CHECKING

from gait_sdk.errors import InputError
from gait_sdk.files import atomic_path, private_path

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def save_figure(figure: "Figure", target: Path, *, private: bool = False, dpi: int = 110) -> None:
    if target.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"cannot write {target}: the plot's name must end in .png, .svg or .pdf")
    with (private_path if private else atomic_path)(target) as partial:
        figure.savefig(partial, dpi=dpi)

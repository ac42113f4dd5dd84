"""Options that several commands share."""

import re
from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from typing import Any, TypeVar

import click

from gait_sdk.cli.progress import progress_bar
from gait_sdk.read_options import SKELETON_NAMES, ReadOptions

Command = TypeVar("Command", bound=Callable[..., Any])


def _image_size(context: click.Context, option: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if match := re.fullmatch(r"\s*([1-9]\d{0,5})\s*[x×,]\s*([1-9]\d{0,5})\s*", text, re.IGNORECASE):
        return int(match[1]), int(match[2])
    raise click.BadParameter("write it as WIDTHxHEIGHT, such as 1920x1080")


def model_options(command: Command) -> Command:
    """Adds `model` and `device`, to pass to `GaitSDK`."""
    model = click.option(
        "--model", metavar="FILE", help="An embedder.onnx or engine.plan.  [default: the bundled model]"
    )
    device = click.option("--device", metavar="DEVICE", help="cpu, cuda or cuda:N.  [default: cpu; cuda for a plan]")
    return model(device(command))


def pose_options(command: Command) -> Command:
    """Adds `fps` and `image_size`."""
    fps = click.option(
        "--fps",
        type=click.FloatRange(0, min_open=True),
        metavar="RATE",
        help="The video's frame rate, for files that do not store it.",
    )
    image_size = click.option(
        "--image-size", callback=_image_size, metavar="WxH", help="The picture's size, for coordinates from 0 to 1."
    )
    return fps(image_size(command))


def reading_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds an option for each field of `ReadOptions`. The command gets them as one argument, `reading`."""

    @wraps(command)
    def with_reading(**arguments: Any) -> Any:
        with progress_bar("Estimating poses, in seconds") as arguments["progress"]:
            reading = ReadOptions(**{field.name: arguments.pop(field.name) for field in fields(ReadOptions)})
            return command(reading=reading, **arguments)

    skeleton = click.option(
        "--skeleton",
        type=click.Choice(SKELETON_NAMES, case_sensitive=False),
        help="The order of 17 unnamed joints: Human3.6M's, or MoveNet's y before x.  [default: coco]",
    )
    estimator = click.option(
        "--estimator",
        metavar="NAME",
        help="For videos: rtmpose, rtmpose:FOLDER with its weights, or mediapipe.  [default: the first installed]",
    )
    return pose_options(skeleton(estimator(with_reading)))

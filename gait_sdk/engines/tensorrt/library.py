"""Finding TensorRT, and hearing what it has to say: most of its failures are only logged."""

import logging
import re
from collections import deque
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from gait_sdk.engines.packages import installed_packages
from gait_sdk.engines.tensorrt.cuda import OUT_OF_MEMORY, Driver, Gpu
from gait_sdk.errors import GaitError

STANDARD, RTX = "tensorrt", "tensorrt_rtx"
OLDEST = {STANDARD: (10, 1), RTX: (1, 2)}  # the first with `set_device_memory`, and with CUDA graphs
INSTALL = "install this package with its `tensorrt` extra, or `tensorrt-rtx` for GeForce and RTX cards"

log = logging.getLogger(__name__)


class Library:
    """One TensorRT module, as `trt`, with the logger that has to outlive everything made with it."""

    def __init__(self, trt: Any, is_rtx: bool) -> None:
        self.trt, self.is_rtx = trt, is_rtx
        self.title = f"{'TensorRT-RTX' if is_rtx else 'TensorRT'} {trt.__version__}"
        self._errors: deque[str] = deque(maxlen=4)
        errors = self._errors

        class Logger(trt.ILogger):
            def __init__(self) -> None:
                trt.ILogger.__init__(self)

            def log(self, severity: Any, message: str) -> None:
                log.debug("%s", message)
                if int(severity) <= int(trt.ILogger.Severity.ERROR):
                    errors.append(message.strip())

        self.logger = Logger()

    def start(self, kind: str) -> Any:
        """A new "Builder" or "Runtime". Errors logged before now belong to other work, and are dropped."""
        if kind == "Runtime" or not self.is_rtx:  # only TensorRT-RTX's builder works without CUDA
            check_driver(RTX if self.is_rtx else STANDARD, Driver().version(), installed_packages())
        self.take_errors()
        try:
            return getattr(self.trt, kind)(self.logger)
        except (TypeError, RuntimeError) as error:  # the bindings report a null object as a TypeError
            raise self.failure("start", "the NVIDIA driver may be too old for it. Run `gait doctor`") from error

    def rtx_targets(self) -> dict[str, Any]:
        """Every architecture that this TensorRT-RTX knows, by names such as "SM75"."""
        return {name: value for name, value in self.trt.ComputeCapability.__members__.items() if name.startswith("SM")}

    def is_meant_for(self, gpu: Gpu) -> bool:
        """False for TensorRT-RTX on a GPU that it does not list, such as an H100."""
        return not self.is_rtx or "SM{}{}".format(*gpu.capability) in self.rtx_targets()

    def take_errors(self) -> list[str]:
        """The errors logged since the last call."""
        errors = list(self._errors)
        self._errors.clear()
        return errors

    def failure(self, what: str, advice: str = "") -> GaitError:
        """The error for a call that has just returned None or False."""
        errors = self.take_errors()
        if any("outofmemory" in error.lower().replace(" ", "") for error in errors):
            advice = OUT_OF_MEMORY
        summary = f"{self.title} could not {what}" + (f": {advice}" if advice else "")
        return GaitError("\n  ".join([summary, *errors]))


def installed() -> list[str]:
    """The TensorRT modules that are present, the preferred one first."""
    return [name for name in (STANDARD, RTX) if find_spec(name)]


def check_driver(module: str, cuda: tuple[int, int], packages: Iterable[str]) -> None:
    """To TensorRT, a driver for an older CUDA is as good as none, and with none it can crash the process."""
    name = module.replace("_", "-")
    builds = [int(match[1]) for package in packages if (match := re.fullmatch(rf"{name}-cu(\d+)(-libs)?", package))]
    if builds and min(builds) > cuda[0]:
        raise GaitError(
            f"the NVIDIA driver supports CUDA {cuda[0]}.{cuda[1]}, but {name} needs CUDA {min(builds)}: "
            f"update the driver, or install {name}-cu{cuda[0]} in its place"
        )


def choose_library(prefer_rtx: bool = False) -> Library:
    names = installed()
    if not names:
        raise GaitError(f"TensorRT is not installed: {INSTALL}; or use the ONNX model")
    return load_library(names[-1 if prefer_rtx else 0])


@cache
def load_library(name: str) -> Library:
    try:
        trt = import_module(name)
        version = tuple(int(part) for part in trt.__version__.split(".")[:2])
    except (ImportError, OSError, AttributeError) as error:
        raise GaitError(f"{name} is installed but does not load ({error}): uninstall it, then {INSTALL}") from error
    library = Library(trt, is_rtx=name == RTX)
    if version < OLDEST[name]:
        raise GaitError("{} is too old: install {}.{} or later".format(library.title, *OLDEST[name]))
    return library

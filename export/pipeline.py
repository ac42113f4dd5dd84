"""A source of weights → checked files in a folder."""

import os
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from export.half import to_half
from export.network import Network
from export.onnx_file import GENERATOR, read_networks, serialize, set_info
from export.parity import CLOSE, EXACT, Parity
from export.plan import build_plan, choose_builder, fitting_batch, why_unchecked
from gait_sdk.engines import PLAN_SUFFIXES
from gait_sdk.errors import GaitError
from gait_sdk.files import atomic_path
from gait_sdk.model.info import BUNDLED, ModelInfo

ONNX_NAMES = {"embedder": "embedder.onnx", "generator": GENERATOR}
PLAN_NAMES = {"embedder": "engine.plan", "generator": "generator.plan"}
MAX_BATCH = 8192


@dataclass(frozen=True)
class Exported:
    path: Path
    info: ModelInfo
    cosine: float | None  # the lowest against the source; None for a plan that this machine cannot run
    detail: str  # what it was checked against, or why it was not


def export_model(
    source: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    tensorrt: bool = False,
    precision: str | None = None,
    max_batch: int | None = None,
) -> list[Exported]:
    """Write a checkpoint, an ONNX file or "default" to `out`. No file there changes unless every check passes.

    `precision` is the source's unless given. `max_batch` is the most clips that a plan takes in one pass.
    """
    if precision not in (None, "fp32", "fp16"):
        raise GaitError(f"the precision is fp32 or fp16, not {precision!r}")
    if max_batch is not None and not (tensorrt and 1 <= max_batch <= MAX_BATCH):
        raise GaitError(f"--max-batch goes with --format tensorrt, and lies between 1 and {MAX_BATCH}")
    source, out = BUNDLED if source == "default" else Path(source), Path(out)
    if not source.exists():
        raise GaitError(f"there is no {source}: give a checkpoint, a run folder, an ONNX file or `default`")
    library = choose_builder() if tensorrt else None
    in_place = _is_onnx(source) and out.is_dir() and out.samefile(source.parent)
    if in_place and not tensorrt:
        raise GaitError(f"exporting into {out} would replace the source's own files: choose another folder")

    networks = _read(source)
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise GaitError(f"cannot make the folder {out}: {error.strerror}") from error
    exported = []
    with ExitStack() as pending:  # each file takes its place only when this block ends well

        def stage(target: Path, content: bytes) -> Path:
            if target.is_dir():
                raise GaitError(f"cannot write {target}: it is a folder")
            partial = pending.enter_context(atomic_path(target))
            partial.write_bytes(content)
            return partial

        for original in networks:
            network, parity = _in_precision(original, precision or original.info.precision), Parity(original)
            info, against = network.info, f"against {network.reference_name}"
            if not in_place:
                target = out / ONNX_NAMES[info.role]
                partial = stage(target, serialize(network.graph))
                cosine = parity.require(partial, EXACT if info.precision == "fp32" else CLOSE)
                exported.append(Exported(target, info, cosine, against))
            if library:
                target, batch = out / PLAN_NAMES[info.role], max_batch or fitting_batch(original.graph)
                partial = stage(target, build_plan(library, network.graph, info, batch))
                built = f"built by {library.title} for batches up to {batch}"
                if obstacle := why_unchecked(library, partial):
                    exported.append(Exported(target, info, None, f"{obstacle}; {built}"))
                else:
                    exported.append(Exported(target, info, parity.require(partial, CLOSE), f"{against}; {built}"))
    return exported


def _is_onnx(source: Path) -> bool:
    return source.suffix.lower() == ".onnx" and not source.is_dir()


def _read(source: Path) -> list[Network]:
    if _is_onnx(source):
        return read_networks(source)
    if source.suffix.lower() in PLAN_SUFFIXES:
        raise GaitError(f"{source} is a plan, which cannot be converted: give its ONNX file or checkpoint")
    try:
        from export.checkpoint import read_checkpoint

        return read_checkpoint(source)
    except ModuleNotFoundError as error:
        raise GaitError(
            f"{source} is not an .onnx file, and reading a checkpoint needs {error.name}: "
            "install this package with its `train` extra"
        ) from error


def _in_precision(network: Network, precision: str) -> Network:
    if precision == network.info.precision:
        return network
    if precision == "fp32":
        raise GaitError("the source's weights are already rounded to fp16: export fp32 from the checkpoint")
    graph, info = to_half(network.graph), replace(network.info, precision=precision)
    set_info(graph, info)
    return replace(network, graph=graph, info=info)

"""A source of weights → checked files in a folder."""

import os
import stat
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

import onnx

from export.half import to_half
from export.network import Network
from export.onnx_file import GENERATOR, read_networks, serialize, set_info
from export.parity import CLOSE, EXACT, Parity
from export.plan import build_plan, choose_builder, fitting_batch, why_unchecked
from export.turing import without_fp32_products
from gait_sdk.engines import PLAN_SUFFIXES
from gait_sdk.engines.tensorrt.library import Library
from gait_sdk.errors import GaitError
from gait_sdk.files import atomic_path, private_path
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
    in_place = _is_onnx(source) and out.resolve() in (source.parent.resolve(), source.resolve().parent)
    if in_place and not tensorrt:
        raise GaitError(f"exporting into {out} would replace the source's own files: choose another folder")

    networks = _read(source)
    private = _is_private(source)
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise GaitError(f"cannot make the folder {out}: {error.strerror}") from error
    exported = []
    with ExitStack() as pending:  # each file takes its place only when this block ends well
        for original in networks:
            job = _Job(
                _in_precision(original, precision or original.info.precision), Parity(original), out, pending, private
            )
            if not in_place:
                exported.append(job.write_onnx())
            if library:
                exported.append(job.write_plan(library, max_batch or fitting_batch(original.graph)))
    return exported


@dataclass(frozen=True)
class _Job:
    """One network's files."""

    network: Network
    parity: Parity
    out: Path
    pending: ExitStack
    private: bool

    def write_onnx(self) -> Exported:
        info = self.network.info
        target = self.out / ONNX_NAMES[info.role]
        cosine = self._check_graph(self.network.graph, self._stage(target))
        return Exported(target, info, cosine, f"against {self.network.reference_name}")

    def write_plan(self, library: Library, max_batch: int) -> Exported:
        info = self.network.info
        target = self.out / PLAN_NAMES[info.role]
        partial = self._stage(target)
        graph = without_fp32_products(self.network.graph) if library.is_rtx else self.network.graph
        self._check_graph(graph, partial.with_suffix(".onnx"))  # this much can be checked without a GPU
        partial.write_bytes(build_plan(library, graph, info, max_batch))
        built = f"built by {library.title} for batches up to {max_batch}"
        if obstacle := why_unchecked(library, partial):
            return Exported(target, info, None, f"{obstacle}; {built}")
        cosine = self.parity.require(partial, CLOSE)
        return Exported(target, info, cosine, f"against {self.network.reference_name}; {built}")

    def _stage(self, target: Path) -> Path:
        if target.is_dir():  # found now, while no other file has been replaced
            raise GaitError(f"cannot write {target}: it is a folder")
        return self.pending.enter_context((private_path if self.private else atomic_path)(target))

    def _check_graph(self, graph: onnx.ModelProto, path: Path) -> float:
        path.write_bytes(serialize(graph))
        return self.parity.require(path, EXACT if self.network.info.precision == "fp32" else CLOSE)


def _is_onnx(source: Path) -> bool:
    return source.suffix.lower() == ".onnx" and not source.is_dir()


def _is_private(source: Path) -> bool:
    """Fine-tuned weights hold people's gaits and are written for their owner alone. Their exports must be too."""
    files = [source, *source.glob("model.safetensors")] if source.is_dir() else [source]
    return not all(file.stat().st_mode & (stat.S_IRGRP | stat.S_IROTH) for file in files)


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

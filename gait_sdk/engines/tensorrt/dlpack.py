"""Reading where another library's GPU array lies, through DLPack."""

import ctypes
from dataclasses import dataclass
from math import prod
from typing import Any

from gait_sdk.engines.base import NeedsCopy
from gait_sdk.poses.arrays import on_gpu

_FLOAT32 = (2, 32, 1)  # kDLFloat, bits, lanes


class _Tensor(ctypes.Structure):
    """DLTensor, which is the first member of what a "dltensor" capsule points to."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


_open_capsule = ctypes.PYFUNCTYPE(ctypes.POINTER(_Tensor), ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


@dataclass(frozen=True)
class DeviceArray:
    """Contiguous float32 values on a GPU."""

    address: int
    shape: tuple[int, ...]
    capsule: object  # keeps the memory alive; left unconsumed, so that dropping it hands the memory back


def borrow(array: Any, gpu: int, stream: int) -> DeviceArray:
    """View `array` without copying. Its owner makes `stream` wait for whatever is still writing to it."""
    try:
        if not on_gpu(array) or array.__dlpack_device__()[1] != gpu:
            raise NeedsCopy(f"the poses are not on cuda:{gpu}, where the plan runs: move them there")
        capsule = array.__dlpack__(stream=stream)
        tensor = _open_capsule(capsule, b"dltensor").contents
    except (AttributeError, BufferError, RuntimeError, TypeError, ValueError) as error:
        raise NeedsCopy(f"cannot read the poses through DLPack: {error}") from error
    if (tensor.code, tensor.bits, tensor.lanes) != _FLOAT32:
        raise NeedsCopy("poses on the GPU must be float32")
    shape = tuple(tensor.shape[: tensor.ndim])
    if tensor.strides and prod(shape):
        dense = (size == 1 or tensor.strides[axis] == prod(shape[axis + 1 :]) for axis, size in enumerate(shape))
        if not all(dense):
            raise NeedsCopy("poses on the GPU must be contiguous: in PyTorch, call .contiguous()")
    return DeviceArray((tensor.data or 0) + tensor.byte_offset, shape, capsule)

"""Reading a pickled NumPy array without running anything that the file names."""

import codecs
import io
import pickle
import re
from typing import Any

import numpy as np

from gait_sdk.errors import GaitError


class _Recorded:
    """Stands in for an array or a dtype. It only keeps what it is given, so NumPy never acts on the file's word."""

    arguments: tuple = ()
    state: tuple = ()

    def __init__(self, *arguments: object) -> None:
        self.arguments = arguments

    def __setstate__(self, state: tuple) -> None:
        self.state = state


def _latin1(text: str, encoding: str) -> bytes:
    return codecs.encode(text, "latin1")  # how protocols 0 to 2 spell bytes


class _ArrayUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if module.split(".")[0] == "numpy" and name in ("ndarray", "dtype", "_reconstruct", "_frombuffer"):
            return lambda *arguments: _Recorded(*arguments)
        if (module, name) == ("_codecs", "encode"):
            return lambda *arguments: _latin1(*arguments)
        raise GaitError(f"the pickle holds more than an array: it names {module[:60]}.{name[:60]}, which was not run")


def read_array_pickle(content: bytes) -> np.ndarray:
    try:
        found = _ArrayUnpickler(io.BytesIO(content), encoding="latin1").load()
        if not isinstance(found, _Recorded):
            raise GaitError(f"the pickle holds a {type(found).__name__}, not an array")
        if found.state:
            shape, dtype, fortran, data = found.state[-4:]
        else:  # protocol 5
            data, dtype, shape, order = found.arguments
            fortran = order == "F"
        code = dtype.state[1] + dtype.arguments[0]
        if not re.fullmatch(r"[<>|=][fiu][1248]", code):
            raise GaitError("the pickle holds an array of something other than numbers")
        data = _latin1(data, "") if isinstance(data, str) else data
        return np.frombuffer(data, code).reshape(shape, order="F" if fortran else "C")
    except GaitError:
        raise
    except Exception as error:  # pickle documents that damaged input may raise anything
        raise GaitError("not a pickled array, or a damaged one") from error

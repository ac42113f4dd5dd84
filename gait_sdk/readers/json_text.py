"""JSON and JSON lines, parsed by jiter a piece at a time. Parsed whole, an hour of poses takes gigabytes."""

import re
from codecs import BOM_UTF8
from collections.abc import Generator, Iterator
from contextlib import suppress
from itertools import islice
from string import digits
from typing import IO, Any

import jiter
import numpy as np

from gait_sdk.errors import InputError
from gait_sdk.readers.nesting import MIN_FLAT, Part, is_member, is_point
from gait_sdk.readers.rows import probe
from gait_sdk.readers.text import NOT_TEXT

CHUNK = 1 << 18
MAX_RECORD = 8 << 20  # bytes of one frame's record, or of one line
MAX_HELD = 64 << 20  # of a document that cannot be taken apart, such as pandas' columns
_COST_OF_A_LIST = 48  # against MAX_HELD: a short list takes far more memory than its text
_MARK = b'"\\u0000"'  # put after the bracket at which a piece is cut, so that the parser's result shows where that is
_CAUSES = {"EOF": "the JSON is cut off", "recursion": "the JSON is nested too deeply to be poses", "unicode": NOT_TEXT}


def parse(text: bytes, lines_before: int = 0) -> Any:
    if len(text) >= MAX_RECORD:
        raise InputError(f"one JSON record is larger than {MAX_RECORD >> 20} MiB, which no frame of poses needs")
    try:
        return jiter.from_json(text.removeprefix(BOM_UTF8))
    except ValueError as error:
        cause, line = re.split(r" at line (\d+)|$", str(error))[:2]
        invalid = NOT_TEXT if b"\0" in text else f"not valid JSON at line {lines_before + int(line or 1)}: {cause}"
        raise InputError(next((_CAUSES[word] for word in _CAUSES if word in cause), invalid)) from error


def is_lines(head: bytes) -> bool:
    first, _, rest = head.lstrip().partition(b"\n")
    with suppress(InputError):
        return bool(rest.strip()) and parse(first) is not None
    return False


def read_lines(stream: IO[bytes]) -> Iterator[Part]:
    """The values of JSON lines, as parts of one list."""
    part, size = Part([]), 0
    for number, line in enumerate(iter(lambda: stream.readline(MAX_RECORD), b"")):
        part += [parse(line.rstrip(b"\r\n"), number)] if line.strip() else []
        if (size := size + len(line)) > CHUNK:
            yield part
            part, size = Part([], part.start + len(part)), 0
    yield part


def read_document(stream: IO[bytes]) -> Iterator[Any]:
    """The document in pieces that each have its shape, and together its items. The last piece has all its fields."""
    branch: list[Any] = []  # the lists and objects that the text so far has not closed, outermost first
    text, lines, held = stream.read(CHUNK).removeprefix(BOM_UTF8), 0, 0
    while len(text) < MAX_RECORD and (more := stream.read(CHUNK)):
        cut, tree = _parse_to_a_bracket(_reopening(branch), text)
        if cut:
            before, branch = branch, _last_branch(_graft(branch, tree))
            branch[-1].clear()
            for depth in [depth for depth, old in enumerate(before[: len(branch)]) if old is branch[depth]]:
                held *= not (yield from _release(branch, depth))
            held += cut + (_COST_OF_A_LIST * (text.count(b"[") + text.count(b"{")) if held else 0)
            if held > MAX_HELD:
                raise InputError("the JSON is too large to hold whole, as its layout needs: save a record a frame")
            text, lines = text[cut:], lines + (b"\n" in text and text.count(b"\n", 0, cut))
        text += more
    yield _graft(branch, parse(_reopening(branch) + text, lines))


def _parse_to_a_bracket(opening: bytes, text: bytes) -> tuple[int, Any]:
    """The place after one of the last opening brackets, and the values up to there. 0 if all are inside strings."""
    cut = len(text)
    for bracket in b"{{[{[":
        cut = text.rfind(bracket, max(0, len(text) - CHUNK), cut - 1) + 1 or cut
        with suppress(ValueError):
            if text[cut - 1] == bracket:
                mark = _MARK if bracket == ord("[") else _MARK + b":" + _MARK
                tree = jiter.from_json(opening + text[:cut] + mark, partial_mode=True)
                return cut if "\0" in _last_branch(tree)[-1] else 0, tree
    return 0, None


def _reopening(branch: list[Any]) -> bytes:
    """Text that puts the parser back at the depth where the last piece ended."""
    return b"".join(b"[" if isinstance(each, list) else b"{" + _MARK + b":" for each in branch).removesuffix(
        _MARK + b":"
    )


def _last_branch(tree: Any) -> list[Any]:
    """The last item, its last item and so on. Lists among them become `Part`s, which can give up their first items."""
    if not isinstance(tree, list | dict):
        return [[]]
    branch = [Part(tree) if type(tree) is list else tree]
    while branch[-1] and isinstance(last := branch[-1][key := _last_key(branch[-1])], list | dict):
        branch[-1][key] = Part(last) if type(last) is list else last
        branch.append(branch[-1][key])
    return branch


def _last_key(holder: Any) -> Any:
    return -1 if isinstance(holder, list) else next(reversed(holder))


def _graft(branch: list[Any], tree: Any) -> Any:
    """The document so far with `tree` added, whose first branch continues what was open."""
    for old in branch:
        new, tree = tree, None if old is branch[-1] else tree.pop(0 if isinstance(tree, list) else "\0")
        old.extend(new) if isinstance(old, list) else old.update(new)
    return branch[0] if branch else tree


def _release(branch: list[Any], depth: int) -> Generator[Any, None, bool]:
    """Yields the finished items of a long list or object as a piece, and returns whether that freed memory."""
    holder, done = branch[depth], len(branch[depth]) - (depth + 1 < len(branch))
    if isinstance(holder, dict):
        last = next(islice(reversed(holder), len(holder) - done, None), "")
        keys = list(holder)[:done] if done > 0 and is_member(last, holder[last], not depth) else []
        stem = last.rstrip(digits)
        items: Any = {k: holder.pop(k) for k in keys if k.rstrip(digits) == stem or is_member(k, holder[k], not depth)}
    else:
        shape, first = probe(holder[(start := holder.packed) : done])
        if len(shape) == 1 and first is not None and (is_point(first) or not isinstance(first, dict)):
            return False
        # An object's numbers stay, packed, since a later list of scores or frames may belong to them.
        if start or (isinstance(first, int | float) and any(isinstance(outer, dict) for outer in branch[:depth])):
            holder[start:done], holder.packed = map(_packed, holder[start:done]), done
            return done > start and isinstance(holder[done - 1], np.ndarray)
        items, holder[:done], holder.start = Part(holder[:done], holder.start), [], holder.start + done
    for outer in reversed(branch[:depth]) if items else ():
        if isinstance(outer, Part):
            items = Part([items], outer.start + len(outer) - 1)
        else:
            items = {k: v for k, v in outer.items() if not isinstance(v, list | dict)} | {_last_key(outer): items}
    yield from [items] if items else []
    return bool(items)


def _packed(numbers: Any) -> Any:
    with suppress(ValueError, TypeError, OverflowError), np.errstate(over="ignore"):
        if (array := np.array(numbers, float)).size >= MIN_FLAT // 2:
            return array.astype(np.float32) if array.ndim > 1 else array
    return numbers

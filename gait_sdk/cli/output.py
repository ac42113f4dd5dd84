"""The one way out of a command: all that it prints passes here, be it a result, a log line or click's own error."""

import io
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO

from gait_sdk.urls import HIDDEN, hide_passwords

# An argument's end is known, so its password is found even with spaces or quotes in it.
_IN_ARGUMENT = re.compile(r"://[^:/]*(:.+@)", re.DOTALL)


class SafeOutput(io.TextIOBase):
    """Hides passwords, and spells out characters that the stream's encoding lacks."""

    def __init__(self, stream: TextIO, secrets: Sequence[str]) -> None:
        self._stream, self._secrets = stream, secrets

    @property
    def encoding(self) -> Any:  # type: ignore[override]
        return self._stream.encoding or "utf-8"

    def write(self, text: str) -> int:
        for secret in self._secrets:
            text = text.replace(secret, f":{HIDDEN}@")
        self._stream.write(hide_passwords(text).encode(self.encoding, "backslashreplace").decode(self.encoding))
        return len(text)

    def flush(self) -> None:
        self._stream.flush()

    def close(self) -> None:
        """The stream is the process's own."""

    def isatty(self) -> bool:
        return self._stream.isatty()

    def fileno(self) -> int:
        return self._stream.fileno()


@contextmanager
def safe_output(arguments: Sequence[str]) -> Iterator[None]:
    typed = [found[1] for argument in arguments if (found := _IN_ARGUMENT.search(str(argument)))]
    secrets = [spelling for secret in typed for spelling in (secret, repr(secret)[1:-1])]
    with ExitStack() as stack:
        if sys.stdout is not None:
            stack.enter_context(redirect_stdout(SafeOutput(sys.stdout, secrets)))
        if sys.stderr is not None:
            stack.enter_context(redirect_stderr(SafeOutput(sys.stderr, secrets)))
        yield

"""Which text can name a person or a camera."""

import re
import unicodedata

from gait_sdk.errors import GaitError

MAX_CHARACTERS = 1000

# PostgreSQL's text cannot hold NUL, and half a surrogate pair has no UTF-8 form.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def check_label(text: object, what: str = "name") -> str:
    if not isinstance(text, str):
        raise GaitError(f"a {what} must be text, not {type(text).__name__}")
    if len(text) > MAX_CHARACTERS:
        raise GaitError(f"a {what} can have {MAX_CHARACTERS} characters at most, not {len(text)}")
    if not text.strip():
        raise GaitError(f"a {what} cannot be blank")
    if _UNSTORABLE.search(text):
        raise GaitError(f"the {what} {text!r} holds a NUL or bytes that are not valid Unicode")
    return str(text)


def check_camera(camera: object) -> str | None:
    return None if camera is None else check_label(camera, "camera name")


def canonical(name: str) -> str:
    """One spelling for names that Unicode holds equal: a keyboard types é as one character, a Mac folder as two."""
    return unicodedata.normalize("NFC", name)

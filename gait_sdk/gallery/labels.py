"""Which text can name a person or a camera."""

import re
import unicodedata

from gait_sdk.errors import InputError
from gait_sdk.urls import hide_passwords

MAX_CHARACTERS = 1000
MAX_NOTE_CHARACTERS = 4096

# PostgreSQL's text cannot hold NUL, and half a surrogate pair has no UTF-8 form.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_SPACES = re.compile(r"[\s\u200b\u2060\ufeff]")  # the last three have no width


def check_label(text: object, what: str = "name") -> str:
    if not isinstance(text, str):
        raise InputError(f"a {what} must be text, not {type(text).__name__}")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"a {what} can have {MAX_CHARACTERS} characters at most, not {len(text)}")
    if not text.strip():
        raise InputError(f"a {what} cannot be blank")
    if _UNSTORABLE.search(text):
        raise InputError(f"the {what} {text!r} holds a NUL or bytes that are not valid Unicode")
    return str(text)


def check_camera(camera: object) -> str | None:
    """A camera is often known by its URL, whose password is no part of its name."""
    return None if camera is None else hide_passwords(check_label(camera, "camera name"))


def storable(note: object) -> str | None:
    """A source or an estimator as it is kept. Unlike a name, it is never a reason to refuse a walk."""
    if note is None:
        return None
    return _UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", hide_passwords(str(note)))[-MAX_NOTE_CHARACTERS:]


def canonical(name: str) -> str:
    """One spelling for names that Unicode holds equal: a keyboard types é as one character, a Mac folder as two."""
    return unicodedata.normalize("NFC", name)


def without_spaces(name: str) -> str:
    """What two people's names must differ in."""
    return canonical(_SPACES.sub("", name))

"""URLs of databases and cameras, and hiding the passwords in them."""

import re

URL_SCHEMES = ("postgresql://", "postgres://")  # those that a gallery opens

HIDDEN = "***"

# Each has the password as its last group. In a longer text none runs past a bare double quote, so JSON stays JSON.
_CHARACTER = r'(?:[^\s"\\]|\\.)'
_PASSWORDS = (
    # scheme://user:password@host, also as a path spells it. People leave @ and / in passwords, but 554/ is a port.
    re.compile(rf'((?:\w\w:[/\\]|//)[/\\]{{0,3}}[^\s"/\\:]{{0,256}}:)(?!\d{{1,5}}/)({_CHARACTER}{{1,1024}})(?=@)'),
    # A URL that stands alone, as a camera's name does, may have spaces and quotes in its password.
    re.compile(r"\A(\w[\w+]{1,64}://[^\s/:]{0,256}:)(?!\d{1,5}/)(.{1,1024})(?=@[^\s@]{1,1024}\Z)"),
    # Alone, an address needs no scheme: it is told from other text by its host, with a port or a path. And its password
    # may start like a port, where a host follows the @.
    re.compile(
        r"\A((?:\w[\w+]{1,64}://)?[\w.%-]{2,256}:)(?![/\\])(\S{1,1024})"
        r"(?=@[\w-]{1,64}\.[\w.-]{1,256}(?:[:/][^\s@]{0,1024}|\.\d{1,3})\Z)"
    ),
    # password=... in a query or in libpq's list of keywords.
    re.compile(
        rf"((?:password|passwd|pwd|[?&_](?:pass|token|secret)) ?= ?)"
        rf"""('(?:[^'"\\\n]|\\.){{0,1024}}'|(?:(?![&']\w+=|'(?!\w)){_CHARACTER})+)""",
        re.IGNORECASE,
    ),
)


def passwords_in(text: str) -> list[str]:
    return [found[2] for pattern in _PASSWORDS for found in pattern.finditer(text) if found[2] != HIDDEN]


def hide_passwords(text: str) -> str:
    """Every error, everything that a command prints, and each camera and source that is stored passes through here."""
    if "@" in text or "=" in text:
        for pattern in _PASSWORDS:
            text = pattern.sub(rf"\1{HIDDEN}", text)
    return text

"""Text in any script: Pillow draws with one font at a time, so this finds the system's fonts that hold a name."""

import os
import unicodedata
from functools import cache, lru_cache
from itertools import takewhile
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from gait_sdk.logs import get_logger

Font = ImageFont.FreeTypeFont

_FOLDERS = (
    *("/usr/share/fonts", "/usr/local/share/fonts", "~/.local/share/fonts", "~/.fonts"),
    *("/System/Library/Fonts", "/Library/Fonts", "~/Library/Fonts"),
    *("$WINDIR/Fonts", "$LOCALAPPDATA/Microsoft/Windows/Fonts"),
)
_STYLED = ("bold", "italic", "oblique", "serif", "mono", "light", "thin", "lastresort")
_NO_CHARACTER = "\U0010fffd"  # for private use, so a font draws its sign for a missing glyph
_PROBE_SIZE = 16

_log = get_logger(__name__)


@lru_cache(maxsize=256)
def text_mask(text: str, size: int) -> Image.Image:
    """One line of text, white on black, with a margin."""
    runs = [(run, _font(file, size)) for run, file in _runs(unicodedata.normalize("NFC", " ".join(text.split())))]
    margin = size // 3
    mask = Image.new("L", (round(sum(font.getlength(run) for run, font in runs)) + 2 * margin, round(1.5 * size)))
    pen, x = ImageDraw.Draw(mask), float(margin)
    for run, font in runs:
        pen.text((x, 1.1 * size), run, 255, font, anchor="ls")
        x += font.getlength(run)
    return mask


def _runs(text: str) -> list[tuple[str, Path | None]]:
    """The text in as few pieces as there can be, each with its font. Letters join and reorder only within a piece."""
    runs: list[tuple[str, Path | None]] = []
    while text:
        best, longest = None, 0
        for file in (None, *_system_fonts()):
            if (length := _covered(text, file)) > longest:
                best, longest = file, length
            if longest == len(text):
                break
        if not longest:  # a box would make all such names look alike
            _log.warning("no installed font has %r, so its number is drawn. The Noto fonts hold every script", text[0])
        runs.append((text[:longest] or f"<U+{ord(text[0]):04X}>", best))
        text = text[max(longest, 1) :]
    return runs


def _covered(text: str, file: Path | None) -> int:
    try:
        # Shaping would set a lone accent on a dotted circle, and a missing one would then pass for present.
        font = _font(file, _PROBE_SIZE, ImageFont.Layout.BASIC)
        missing = _glyph(font, _NO_CHARACTER)
        return len(list(takewhile(lambda character: character == " " or _glyph(font, character) != missing, text)))
    except OSError:  # unreadable, or with bitmaps of one size only
        return 0


def _glyph(font: Font, character: str) -> bytes:
    image = Image.new("L", (3 * _PROBE_SIZE, 2 * _PROBE_SIZE))
    ImageDraw.Draw(image).text((_PROBE_SIZE, 0), character, 255, font)
    return image.tobytes()


def _font(file: Path | None, size: int, layout: ImageFont.Layout | None = None) -> Font:
    """None is Pillow's own font, which has the Latin letters."""
    font = ImageFont.load_default(size) if file is None else ImageFont.truetype(file, size, layout_engine=layout)
    assert isinstance(font, Font)
    return font


@cache
def _system_fonts() -> list[Path]:
    """Plain sans-serif faces first."""
    folders = [Path(os.path.expandvars(folder)).expanduser() for folder in _FOLDERS]
    files = [
        file for folder in folders for file in folder.rglob("*") if file.suffix.lower() in (".ttf", ".ttc", ".otf")
    ]
    return sorted(files, key=lambda file: (sum(word in file.name.lower() for word in _STYLED), len(file.name), file))

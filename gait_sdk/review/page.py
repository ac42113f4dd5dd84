"""One HTML file, in which each track plays beside the enrolled walks of its closest people."""

from __future__ import annotations

import base64
import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from html import escape
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from gait_sdk.errors import UnknownName
from gait_sdk.files import private_path
from gait_sdk.matching.quality import assess
from gait_sdk.poses.skeletons import BONES
from gait_sdk.review.clips import encode_clip
from gait_sdk.urls import hide_passwords

if TYPE_CHECKING:
    from gait_sdk.gallery import Gallery
    from gait_sdk.gallery.results import Identification
    from gait_sdk.poses.sequence import PoseSequence

CANDIDATES, WALKS = 3, 4  # shown for each answer, and for each candidate

_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src '{hash}'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Gait review</title>
<style>{style}</style>
<header>
<h1>Gait review</h1>
<p>{summary} A score is a log-likelihood ratio: above 0 the walk is likelier that person's than a stranger's, and the
mark shows what a name needs. This page holds biometric data.</p>
<nav><label>Speed <select id="speed"><option value="1">1×<option value="0.5">½×<option value="0.25">¼×
<option value="0">paused</select></label> Left limbs are blue, right limbs orange.</nav>
</header>
{answers}
<script type="application/json" id="data">{data}</script>
<script>{script}</script>
</html>
"""


class Answer(NamedTuple):
    """What a gallery said about one track, or about several of one person."""

    tracks: Sequence[PoseSequence]
    result: Identification


def write_review(path: str | os.PathLike[str], gallery: Gallery, answers: Sequence[Answer]) -> None:
    """Write a page that needs no other file and no network, and that only its owner can open."""
    page = _Page(gallery)
    sections = "\n".join(page.answer(*answer) for answer in answers)
    style, script = (Path(__file__).with_name(name).read_text("utf-8") for name in ("page.css", "player.js"))
    html = _PAGE.format(
        hash="sha256-" + base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        style=style,
        summary=f"{sum(result.name is not None for _, result in answers)} of {len(answers)} named.",
        answers=sections,
        data=json.dumps({"bones": BONES, "clips": page.clips}),  # numbers and base64: no text of a user's
        script=script,
    )
    with private_path(path) as partial:
        partial.write_bytes(html.encode("utf-8", "backslashreplace"))


class _Page:
    def __init__(self, gallery: Gallery) -> None:
        self.clips: list[dict[str, object]] = []
        self._gallery = gallery
        self._enrolled: dict[str, str] = {}

    def answer(self, tracks: Sequence[PoseSequence], result: Identification) -> str:
        candidates, threshold = result.candidates[:CANDIDATES], result.threshold or 0.0
        figures = [self._probe(track) for track in tracks]
        reach = 1.1 * max([1.0, abs(threshold), *(abs(candidate.score) for candidate in candidates)])
        rows = [
            f"<article><div><h3>{_text(candidate.name)}</h3>{_meter(candidate.score, threshold, reach)}</div>"
            f'<div class="walks">{self._walks_of(candidate.name)}</div></article>'
            for candidate in candidates
        ]
        return (
            f'<section class="{"unknown" if result.name is None else "named"}">'
            f"<h2>{'Unknown' if result.name is None else _text(result.name)}</h2><p>{_text(result.reason or '')}</p>"
            f'<div class="probe walks">{"".join(figures)}</div><div>{"".join(rows)}</div></section>'
        )

    def _probe(self, track: PoseSequence) -> str:
        """The part of the track that was judged."""
        number = None if track.track_id is None else f"track {track.track_id}"
        return self._figure(assess(track).walk or track, track.source, number, track.estimator)

    def _walks_of(self, name: str) -> str:
        """Their latest walks, with one from each camera before a second from any."""
        if name not in self._enrolled:
            self._enrolled[name] = "<p>Removed from the gallery since.</p>"
            with suppress(UnknownName):
                walks = self._gallery.walks(name)[::-1]
                turns = defaultdict[str | None, Iterator[int]](count)
                shown = sorted(walks, key=lambda walk: next(turns[walk.camera]))[:WALKS]
                figures = [self._figure(walk.sequence, walk.source, walk.camera, walk.estimator) for walk in shown]
                self._enrolled[name] = "".join(figures) + f"<p>and {len(walks) - WALKS} more</p>" * (len(walks) > WALKS)
        return self._enrolled[name]

    def _figure(self, walk: PoseSequence, source: str | None, *notes: str | None) -> str:
        self.clips.append(encode_clip(walk))
        start = walk.start_frame / walk.fps
        span = f"{_clock(start)} to {_clock(start + walk.seconds)}" if source else f"{walk.seconds:.1f} s"
        caption = "<br>".join(_text(line) for line in (source, span, ", ".join(filter(None, notes))) if line)
        return (
            f'<figure><canvas data-clip="{len(self.clips) - 1}" role="img" aria-label="A walking skeleton"></canvas>'
            f"<figcaption>{caption}</figcaption></figure>"
        )


def _meter(score: float, threshold: float, reach: float) -> str:
    """A bar from 0 to the score, on a scale from −reach to reach."""
    left, right, mark = (50 + 50 * value / reach for value in (min(score, 0), max(score, 0), threshold))
    return (
        f'<div class="meter"><b class="{"enough" if score >= threshold else "short"}" '
        f'style="left:{left:.1f}%;width:{right - left:.1f}%"></b><i style="left:{mark:.1f}%"></i></div>'
        f"<p>Score <strong>{score:.2f}</strong><br>A name needs {threshold:.2f}</p>"
    )


def _text(text: str) -> str:
    """Text that stays text, and whose direction stays its own."""
    return f"<bdi>{escape(hide_passwords(text))}</bdi>"


def _clock(seconds: float) -> str:
    minutes, tenths = divmod(round(10 * seconds), 600)
    return f"{minutes}:{tenths / 10:04.1f}"

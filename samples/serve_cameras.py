"""Name the walkers of several cameras over HTTP, with one model and one gallery. Needs: pip install flask waitress

\b
    export GAIT_TOKEN=$(openssl rand -hex 32)
    python samples/serve_cameras.py people.db door hall
    curl -H "Authorization: Bearer $GAIT_TOKEN" --data-binary @frames.jsonl 127.0.0.1:8080/cameras/door/frames

\b
    POST   /cameras/CAMERA/frames  frames as for `gait watch`; answers with each track's latest state
    DELETE /cameras/CAMERA/frames  ends the camera's tracks; answers with their last state
    GET    /people                 everyone enrolled
    POST   /people/NAME            enrols {"keypoints": [frames, joints, 3], "fps": 30, "camera": "door"}
    GET    /people/NAME            the person's walks
    DELETE /people/NAME            erases the person

It listens on loopback only. For other machines, put a proxy with TLS in front of it.
"""

import hmac
import io
import os
import threading
from collections.abc import Iterable, Sequence
from typing import Any

import click
import waitress
from flask import Flask, abort, request
from werkzeug.exceptions import HTTPException

from gait_sdk import GaitError, GaitStream, Gallery, InputError, StoreUnavailable, UnknownName
from gait_sdk.cli.shell import Program, plain_errors
from gait_sdk.stream.frames import FrameError
from gait_sdk.stream.lines import BadLine, read_lines
from gait_sdk.stream.results import StreamTrack

MAX_BODY_BYTES = 16 << 20
MIN_TOKEN_CHARACTERS = 16
STATUS = {InputError: 400, UnknownName: 404, StoreUnavailable: 503, GaitError: 500}

Answer = dict[str, Any]


def make_app(gallery: Gallery, cameras: Sequence[str], token: str) -> Flask:
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = MAX_BODY_BYTES
    # The gallery and its model serve every thread. A stream serves one at a time.
    streams = {camera: (GaitStream(gallery.sdk, gallery, camera), threading.Lock()) for camera in cameras}

    @app.before_request
    def check_token() -> None:
        if not hmac.compare_digest(request.headers.get("Authorization", "").encode(), f"Bearer {token}".encode()):
            abort(401, "send the header Authorization: Bearer TOKEN")

    @app.errorhandler(GaitError)
    def explain(error: GaitError) -> tuple[Answer, int]:
        return {"error": str(error)}, next(status for kind, status in STATUS.items() if isinstance(error, kind))

    @app.errorhandler(HTTPException)
    def explain_http(error: HTTPException) -> tuple[Answer, int]:
        return {"error": error.description}, error.code or 500

    @app.post("/cameras/<camera>/frames")
    def take_frames(camera: str) -> Answer:
        stream, lock = streams.get(camera) or abort(404, "there is no such camera")
        latest: dict[int, StreamTrack] = {}
        skipped = []
        with lock:
            for line in read_lines(io.BytesIO(request.get_data())):
                if isinstance(line, BadLine):
                    skipped.append(line)
                    continue
                try:
                    latest |= {t.track_id: t for t in stream.update(line.keypoints, line.timestamp, line.track_ids)}
                except FrameError as error:
                    skipped.append(BadLine(line.number, str(error)))
        return describe(latest.values()) | {"skipped": [{"line": number, "error": why} for number, why in skipped]}

    @app.delete("/cameras/<camera>/frames")
    def end_tracks(camera: str) -> Answer:
        stream, lock = streams.get(camera) or abort(404, "there is no such camera")
        with lock:
            return describe(stream.flush())

    @app.get("/people")
    def list_people() -> Answer:
        return {"people": [person.to_dict() for person in gallery.people()]}

    @app.post("/people/<path:name>")
    def enrol(name: str) -> Answer:
        walk = request.get_json(force=True)
        if not isinstance(walk, dict) or "keypoints" not in walk:
            abort(400, 'send an object with "keypoints" and "fps"')
        return {"new_walks": gallery.enroll(name, walk["keypoints"], walk.get("fps"), walk.get("camera"))}

    @app.get("/people/<path:name>")
    def list_walks(name: str) -> Answer:
        return {"walks": [walk.to_dict() for walk in gallery.walks(name)]}

    @app.delete("/people/<path:name>")
    def erase(name: str) -> Answer:
        return {"erased_walks": gallery.remove(name)}

    return app


def describe(tracks: Iterable[StreamTrack]) -> Answer:
    fields = ("track_id", "index", "name", "reason", "first_seen", "last_seen", "finished")
    return {"tracks": [{field: getattr(track, field) for field in fields} for track in tracks]}


@click.command(cls=Program, help=__doc__)
@click.argument("location", metavar="GALLERY")
@click.argument("cameras", nargs=-1, required=True)
@click.option("--port", type=click.IntRange(0, 65535), default=8080, show_default=True, help="0 takes any free one.")
def main(location: str, cameras: tuple[str, ...], port: int) -> None:
    token = os.environ.get("GAIT_TOKEN", "")  # other users can read a command line
    if len(token) < MIN_TOKEN_CHARACTERS:
        raise click.UsageError(f"set GAIT_TOKEN to a secret of at least {MIN_TOKEN_CHARACTERS} characters")
    with plain_errors(), Gallery(location, create=True) as gallery:
        gallery.reembed()
        server: Any = waitress.create_server(
            make_app(gallery, cameras, token),
            host="127.0.0.1",
            port=port,
            threads=len(cameras) + 1,
            max_request_body_size=MAX_BODY_BYTES,
            inbuf_overflow=MAX_BODY_BYTES,  # or it keeps large bodies, which are biometric data, in temporary files
        )
        click.echo(f"Serving {', '.join(cameras)} at http://127.0.0.1:{server.effective_port}")
        server.run()


if __name__ == "__main__":
    main()

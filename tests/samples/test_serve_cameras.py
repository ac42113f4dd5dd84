import http.client
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import pytest

from gait_sdk.model.demo_walks import load_demo_walks

pytest.importorskip("flask")
pytest.importorskip("waitress")

COMMAND = [sys.executable, Path(__file__).parents[2] / "samples" / "serve_cameras.py"]
TOKEN = "a-token-for-these-tests"


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    command = [*COMMAND, tmp_path_factory.mktemp("served") / "people.db", "door", "hall", "--port", "0"]
    with subprocess.Popen(command, env=os.environ | {"GAIT_TOKEN": TOKEN}, stdout=subprocess.PIPE, text=True) as server:

        def call(method, path, body=None, token=TOKEN):
            with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
                connection.request(method, quote(path), body, {"Authorization": f"Bearer {token}"} if token else {})
                response = connection.getresponse()
                return response.status, json.load(response)

        try:
            port = int(server.stdout.readline().split("127.0.0.1:")[1])
            yield call
        finally:
            server.terminate()


def test_two_cameras_at_once_each_name_their_own_walker(ask):
    demo = [walk for walk in load_demo_walks() if walk.view == 90]
    walkers = {"door": "Ana", "hall": "Zoë 李"}
    walks = {camera: next(w.poses for w in demo if w.person == n) for n, camera in enumerate(walkers)}
    for camera, walk in walks.items():
        body = json.dumps({"keypoints": walk.keypoints.tolist(), "fps": walk.fps, "camera": camera})
        assert ask("POST", f"/people/{walkers[camera]}", body) == (200, {"new_walks": 1})

    def play(camera):
        walk, path = walks[camera], f"/cameras/{camera}/frames"
        lines = [
            json.dumps({"timestamp": n / walk.fps, "keypoints": [p.tolist()]}) for n, p in enumerate(walk.keypoints)
        ]
        for start in range(0, len(lines), 10):
            status, answer = ask("POST", path, "\n".join(lines[start : start + 10]))
            assert (status, len(answer["tracks"]), answer["skipped"]) == (200, 1, [])
        return [track["name"] for track in ask("DELETE", path)[1]["tracks"]]

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(play, walkers)) == [["Ana"], ["Zoë 李"]]
    assert ask("GET", "/people/Ana")[1]["walks"][0]["camera"] == "door"
    assert ask("DELETE", "/people/Ana") == (200, {"erased_walks": 1})
    assert [person["name"] for person in ask("GET", "/people")[1]["people"]] == ["Zoë 李"]
    assert play("door") != ["Ana"]


@pytest.mark.parametrize("token", [None, "wrong", "é"])
def test_nothing_answers_without_the_token(ask, token):
    for method, path in [("GET", "/people"), ("DELETE", "/people/Ana"), ("POST", "/cameras/door/frames"), ("GET", "/")]:
        assert ask(method, path, token=token)[0] == 401


def test_mistakes_get_their_status_and_cause(ask):
    assert ask("GET", "/people/Nobody")[0] == ask("POST", "/cameras/roof/frames")[0] == 404
    frames = [[[1, 2, 1]] * 17] * 3
    for body in [
        "{",
        "[]",
        *(json.dumps({"keypoints": k, "fps": f}) for k in (frames, "x", [[1]]) for f in (30, None, "x")),
    ]:
        status, answer = ask("POST", "/people/Eve", body)
        assert status == 400 and answer["error"], (body, answer)
    _, answer = ask("POST", "/cameras/door/frames", '{\n{"timestamp": 1, "keypoints": 7}')
    assert [line["line"] for line in answer["skipped"]] == [1, 2]


def test_it_does_not_start_without_a_token(tmp_path):
    done = subprocess.run(
        [*COMMAND, tmp_path / "g.db", "door"], env=os.environ | {"GAIT_TOKEN": ""}, capture_output=True
    )
    assert done.returncode == 2 and b"GAIT_TOKEN" in done.stderr and not list(tmp_path.iterdir())

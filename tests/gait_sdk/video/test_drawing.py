from pathlib import Path

import av
import numpy as np
import pytest
from PIL import ImageFont

from benchmarks.footage import crossing, write_video
from gait_sdk import PoseSequence
from gait_sdk.drawing import draw_people, draw_video, fonts
from gait_sdk.drawing.overlay import NAMED, UNKNOWN
from gait_sdk.errors import InputError

BLACK = np.zeros((360, 640, 3), np.uint8)


def area(picture, colour):
    return int((np.abs(picture.astype(int) - colour).max(-1) < 40).sum())


def test_each_person_gets_their_own_colour_on_a_copy(walks):
    drawn = draw_people(BLACK, crossing(walks[0])[[0, -1]], ["Ana", None])
    halves = sorted((area(half, NAMED) > 500, area(half, UNKNOWN) > 500) for half in np.hsplit(drawn, 2))
    assert halves == [(False, True), (True, False)] and not BLACK.any()
    assert not draw_people(BLACK, [], []).any()
    with pytest.raises(InputError, match="1 people, 2 names"):
        draw_people(BLACK, walks[0][:1], ["Ana", "Ben"])


def test_the_label_of_someone_at_the_edge_stays_in_the_picture(walks):
    pose = walks[0][:1] - [2000, 2000, 0]
    assert area(draw_people(BLACK, pose, ["Ana"]), NAMED) > 300


@pytest.fixture
def installed_fonts(monkeypatch):
    def install(*files):
        monkeypatch.setattr(fonts, "_system_fonts", lambda: list(files))
        fonts.text_mask.cache_clear()

    yield install
    fonts.text_mask.cache_clear()


def test_a_name_is_drawn_in_a_font_that_has_it(installed_fonts, tmp_path, caplog):
    import matplotlib

    dejavu, broken = Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"), tmp_path / "broken.ttf"
    broken.write_text("no font")
    installed_fonts(broken, dejavu)
    for name in ("Ольга", "ليلى", "Zoë Ελένη"):
        assert fonts.text_mask(name, 24).width == round(ImageFont.truetype(dejavu, 24).getlength(name)) + 16
    assert not caplog.text


def test_names_that_no_font_has_still_differ(installed_fonts, caplog):
    installed_fonts()
    assert fonts.text_mask("李", 24).tobytes() != fonts.text_mask("雷", 24).tobytes()
    assert "no installed font has '李'" in caplog.text


def test_a_name_stays_for_the_tracks_whole_length_in_a_file_that_browsers_play(tmp_path, walks):
    times = np.arange(40) / 30 + np.r_[0, np.random.default_rng(0).uniform(0, 0.01, 39)]
    video = write_video(tmp_path / "phone.mp4", [BLACK[:180, :320]] * 40, times, rotation=90)
    poses = crossing(walks[0], (320, 180))[:20]
    poses[8:12] = 0
    draw_video(video, out := tmp_path / "named.mp4", [PoseSequence(poses, 30, 0, 10)], ["Ana"])
    with av.open(str(out)) as container:
        frames = list(container.decode(video=0))
        assert container.streams.video[0].codec_context.name == "h264"
    assert {(f.format.name, f.width, f.height, f.rotation) for f in frames} == {("yuv420p", 640, 360, 0)}
    np.testing.assert_allclose([frame.time for frame in frames], times, atol=1e-3)
    named = [area(frame.to_ndarray(format="rgb24"), NAMED) > 200 for frame in frames]
    assert named == [False] * 10 + [True] * 20 + [False] * 10
    assert out.read_bytes().index(b"moov") < out.read_bytes().index(b"mdat")
    with pytest.raises(InputError, match="would be lost"):
        draw_video(video, video, [], [])

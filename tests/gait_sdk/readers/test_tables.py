import re

import numpy as np
import pytest

from gait_sdk import GaitError, read_poses
from gait_sdk.poses.skeletons import COCO_JOINTS
from gait_sdk.readers.formats import read_files

SIZE = (1920, 1080)


def each_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


def decimal_commas(text):
    return re.sub(r"(\d)\.(\d)", r"\1,\2", text.replace(",", ";"))


AS_SAVED = {
    "semicolons": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "decimal commas": decimal_commas,
    "byte order mark, Windows line ends": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old Mac line ends": lambda text: text.replace("\n", "\r"),
    "title": lambda text: "sep=,\nWalks of Monday\n\n" + text,
    "upper case": str.upper,
    "spaces": lambda text: text.replace(",", " , "),
    "empty rows": lambda text: text.replace("\n", "\n\n") + "," * text.split("\n")[0].count(",") + "\n",
    "quotes": each_line(lambda line: '"' + line.replace(",", '","') + '"'),
    "reversed columns": each_line(lambda line: ",".join(line.split(",")[::-1])),
    "a row of totals": lambda text: text + "Total" + ",1" * text.split("\n")[0].count(",") + "\n",
    "every column of the sheet": each_line(lambda line: line + "," * (16_383 - line.count(","))),
    "extra column": each_line(lambda line: line + ",remarks"),
}


@pytest.mark.parametrize("change", AS_SAVED)
@pytest.mark.parametrize("format", ["gaitgraph", "mediapipe", "deeplabcut", "row_per_joint"])
def test_tables_as_spreadsheets_save_them(save, poses, format, change):
    path = save(format, poses[:6])
    path.write_bytes(AS_SAVED[change](path.read_text()).encode())
    (track,) = read_poses(path, fps=30, image_size=SIZE)
    np.testing.assert_allclose(track.keypoints, poses[:6], atol=0.01)


@pytest.mark.parametrize("depth", [-0.3, 0.0, 3.5])
def test_z_is_dropped_where_it_is_depth(table, poses, depth):
    poses[..., 2] = depth
    (track,) = read_poses(table(poses, "xyz"), fps=30)
    np.testing.assert_array_equal(track.keypoints[..., :2], poses[..., :2])
    assert (track.keypoints[..., 2] == 1).all()


def test_rows_without_a_pose_still_count_as_time(table, poses):
    cells = poses.astype(str)
    cells[10:13], cells[20, 3, 0] = "", "n/a"
    poses[10:13] = poses[20, 3] = 0
    np.testing.assert_array_equal(read_poses(table(cells), fps=30)[0].keypoints, poses)


@pytest.mark.parametrize("cell", ["1,234.5", "1.234,5", "1\u00a0234,5", "１２３４．５", "1234,5", "1.2345E3"])
def test_spellings_of_a_number(table, poses, cell):
    cells = poses[:1].astype(str)
    cells[0, 0, 0] = cell
    assert read_poses(table(cells, separator=";"), fps=30)[0].keypoints[0, 0, 0] == 1234.5


def test_a_word_among_numbers_is_named(table, poses):
    cells = poses[:3].astype(str)
    cells[1, 13, 1] = "#DIV/0!"
    with pytest.raises(GaitError, match="line 3, column 'left_knee_y': '#DIV/0!'"):
        read_poses(table(cells), fps=30)


def test_times_of_a_known_unit_give_the_rate_and_the_gaps(table, poses):
    kept = np.delete(np.arange(60), [20, 21])
    path = table(poses[kept], timestamp_ms=np.rint(kept * 1000 / 30))
    (track,) = read_poses(path)
    assert track.fps == pytest.approx(30, abs=0.02)
    np.testing.assert_array_equal(track.keypoints[kept], poses[kept])
    with pytest.raises(GaitError, match="time column gives"):
        read_poses(path, fps=15)


def test_times_of_no_stated_unit_give_no_rate(table, poses):
    path = table(poses, time=np.arange(60) * 0.04)
    with pytest.raises(GaitError, match="frame rate"):
        read_poses(path)
    assert len(read_poses(path, fps=25)[0]) == 60


def test_each_video_has_its_own_rate_and_tracks(table, poses):
    videos = ["Hall"] + ["hall"] * 39 + ["door"] * 20
    tracks = read_poses(table(poses, video=videos, frame=range(60), fps=[30] * 40 + [25] * 20))
    assert [(len(track), track.fps, track.source[-6:]) for track in tracks] == [(40, 30, "(Hall)"), (20, 25, "(door)")]


def test_a_malformed_row_is_a_gap_and_is_reported(save, poses):
    path = save("gaitgraph", poses)
    lines = path.read_text().splitlines()
    lines[11] = lines[11][:90]
    path.write_text("\n".join(lines))
    poses[10] = 0
    np.testing.assert_array_equal(read_poses(path, fps=30)[0].keypoints, poses)
    assert "line 12" in read_files(path).notes[0]


def test_decimal_commas_between_commas_are_refused(table, poses):
    path = table(poses)
    path.write_text(path.read_text().replace(".", ","))
    with pytest.raises(GaitError, match="line 2 and others"):
        read_poses(path, fps=30)


def test_missing_limbs_are_named(save, poses):
    path = save("gaitgraph", poses[:2])
    path.write_text(path.read_text().replace("left_knee", "tail"))
    with pytest.raises(GaitError, match=r"found 17 joints \(nose.*tail.*Needed:.*left_knee"):
        read_poses(path, fps=30)


def test_metres_are_not_taken_for_shares_of_the_picture(table, poses):
    poses[..., :2] = (poses[..., :2] - poses[:, 11:12, :2]) / 1500 + 0.01
    with pytest.raises(GaitError, match="metres"):
        read_poses(table(poses), fps=30, image_size=SIZE)


def test_clock_times_place_the_frames(tmp_path, poses):
    header = ",".join(["timestamp", *(f"{joint}_{axis}" for joint in COCO_JOINTS for axis in ("x", "y", "conf"))])
    kept = [number for number in range(60) if number != 20]
    rows = [",".join([f"2024-05-01 10:00:{n / 30:06.3f}", *map(str, poses[n].ravel())]) for n in kept]
    (tmp_path / "a.csv").write_text("\n".join([header, *rows]))
    (track,) = read_poses(tmp_path / "a.csv", fps=30)
    np.testing.assert_array_equal(track.keypoints[kept], poses[kept])


@pytest.mark.parametrize(
    "show",
    [
        str,
        lambda pose: repr(pose[None]).replace("array", "tensor").replace("dtype=float32", "device='cuda:0'"),
        lambda pose: str([tuple(point) for point in pose]),
        lambda pose: ";".join(",".join(map(str, point)) for point in pose),
    ],
)
def test_a_pose_printed_into_one_cell(tmp_path, poses, show):
    cells = ["no one" if frame == 5 else show(pose) for frame, pose in enumerate(poses)]
    (tmp_path / "a.csv").write_text("frame,keypoints\n" + "".join(f'{n},"{cell}"\n' for n, cell in enumerate(cells)))
    poses[5] = 0
    np.testing.assert_allclose([track.keypoints for track in read_poses(tmp_path / "a.csv", 30)], [poses], atol=1e-3)


def test_true_and_false_say_whether_a_joint_is_visible(table, poses):
    cells = poses.astype(object)
    cells[..., 2], cells[:, 3, 2] = True, False
    seen = read_poses(table(cells, axes=("x", "y", "visible")), fps=30)[0].keypoints[..., 2]
    np.testing.assert_array_equal(seen, cells[..., 2].astype(float))

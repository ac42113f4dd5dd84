import json

import numpy as np
import pytest

from gait_sdk import GaitError, read_poses
from gait_sdk.poses.skeletons import COCO_JOINTS

SIZE = (1920, 1080)


def test_every_format_gives_the_walk_and_its_embedding(save, any_format, poses, sdk):
    (track,) = read_poses(save(any_format, poses), fps=30, image_size=SIZE)
    np.testing.assert_allclose(track.keypoints, poses, atol=0.01)
    assert track.fps == 30
    assert sdk.embed(track) @ sdk.embed(poses, fps=30) >= 0.999


def test_a_gap_in_the_numbers_is_time_that_passed(save, any_format, poses):
    kept = [number for number in range(5, 25) if number not in (9, 10, 11)]
    (track,) = read_poses(save(any_format, {n: poses[n, None] for n in kept}), fps=30, image_size=SIZE)
    assert (track.start_frame, len(track)) == (5, 20)
    assert not track.keypoints[4:7].any()
    np.testing.assert_allclose(track.keypoints[np.array(kept) - 5], poses[kept], atol=0.01)


def test_two_people_become_two_tracks(save, any_format, poses):
    other = poses[:20] + np.float32([500, 0, 0])
    tracks = read_poses(save(any_format, dict(enumerate(np.stack([poses[:20], other], 1)))), fps=30, image_size=SIZE)
    left_to_right = sorted((track.keypoints for track in tracks), key=lambda keypoints: keypoints[0, 0, 0])
    np.testing.assert_allclose(left_to_right, [poses[:20], other], atol=0.01)


def test_a_huge_gap_splits_the_track_and_allocates_nothing(save, any_format, poses):
    frames = {number + 10**11 * (number >= 10): poses[number, None] for number in range(20)}
    assert [len(track) for track in read_poses(save(any_format, frames), fps=30, image_size=SIZE)] == [10, 10]


def test_the_frame_rate_is_never_guessed(save, any_format, poses):
    with pytest.raises(GaitError, match="frame rate"):
        read_poses(save(any_format, poses[:3]), image_size=SIZE)


@pytest.mark.parametrize("format", ["ultralytics", "mediapipe", "row_per_joint"])
def test_the_picture_size_is_never_guessed(save, format, poses):
    with pytest.raises(GaitError, match=r"picture's size.*image_size"):
        read_poses(save(format, poses[:3]), fps=30)


@pytest.mark.parametrize("format", ["gaitgraph", "alphapose"])
def test_sparse_frames_at_an_absurd_rate_are_refused(save, format, poses):
    with pytest.raises(GaitError, match="frame"):
        read_poses(save(format, {number * 10**10: poses[number, None] for number in range(30)}), fps=1e12)


def test_longest_track_comes_first(save, poses):
    frames = {n: [poses[n] + [500, 0, 0], poses[n]] if n < 30 else [poses[n]] for n in range(60)}
    assert [len(track) for track in read_poses(save("alphapose", frames), fps=30)] == [60, 30]


@pytest.mark.parametrize("format", ["alphapose", "named"])
def test_more_poses_than_one_block(save, format, poses):
    long = np.concatenate([poses, poses[::-1]] * 18)
    (track,) = read_poses(save(format, long), fps=30)
    np.testing.assert_array_equal(track.keypoints, long)


def test_appended_videos_stay_apart(save, poses):
    path = save("coco", poses[:20])
    path.write_text(json.dumps(json.loads(path.read_text()) * 2))
    np.testing.assert_array_equal([track.keypoints for track in read_poses(path, fps=30)], [poses[:20]] * 2)


def test_the_estimators_ids_are_kept(tmp_path, poses):
    records = [{"image_id": n, "track_id": 7, "keypoints": pose.ravel().tolist()} for n, pose in enumerate(poses)]
    (tmp_path / "a.json").write_text(json.dumps(records))
    assert read_poses(tmp_path / "a.json", fps=30)[0].track_id == 7


@pytest.mark.parametrize(("extras", "track_id"), [("", 0), (" 5", 5), (" 0.93 5", 5), (" 0.93", 0)])
def test_ultralytics_rows_with_a_score_or_an_id(tmp_path, poses, extras, track_id):
    for number, pose in enumerate(poses[:10] / (*SIZE, 1)):
        pose[0] = (0, 0, 0.4)  # how Ultralytics writes a joint that it is unsure of
        (tmp_path / f"v_{number}.txt").write_text(f"0 .5 .5 .1 .3 {' '.join(map(str, pose.ravel()))}{extras}\n")
    (tmp_path / "classes.txt").write_text("person\n")
    (track,) = read_poses(tmp_path, fps=30, image_size=SIZE)
    assert track.track_id == track_id
    assert not track.keypoints[:, 0].any()
    np.testing.assert_allclose(track.keypoints[:, 1:], poses[:10, 1:], atol=0.01)


def test_plain_json_arrays(tmp_path, poses):
    (tmp_path / "bare.json").write_text(json.dumps(poses.tolist()))
    (tmp_path / "timed.json").write_text(json.dumps({"keypoints": poses.tolist(), "fps": 25}))
    np.testing.assert_array_equal(read_poses(tmp_path / "bare.json", fps=30)[0].keypoints, poses)
    (timed,) = read_poses(tmp_path / "timed.json")
    np.testing.assert_array_equal(timed.keypoints, poses)
    assert timed.fps == 25


def test_an_animal_with_17_named_joints_is_not_taken_for_coco(tmp_path, poses):
    meta = {"keypoint_id2name": {str(number): f"paw_{number}" for number in range(17)}}
    people = [{"keypoints": poses[0, :, :2].tolist(), "keypoint_scores": [1] * 17}]
    (tmp_path / "dog.json").write_text(json.dumps({"instance_info": people, "meta_info": meta}))
    with pytest.raises(GaitError, match=r"found 17 joints \(paw_0.*Needed: left_shoulder"):
        read_poses(tmp_path / "dog.json", fps=30)


def test_coco_annotations_keep_their_frames(tmp_path, poses):
    content = {
        "images": [{"id": n, "file_name": f"{n}.jpg"} for n in range(len(poses))],
        "annotations": [{"id": n, "image_id": n, "keypoints": pose.ravel().tolist()} for n, pose in enumerate(poses)],
        "categories": [{"id": 1, "keypoints": ["nose", "left_eye"]}],
    }
    (tmp_path / "a.json").write_text(json.dumps(content))
    np.testing.assert_array_equal([track.keypoints for track in read_poses(tmp_path / "a.json", fps=30)], [poses])


def test_a_folder_of_ultralytics_json(tmp_path, poses):
    for number, pose in enumerate(poses):
        keypoints = dict(zip(("x", "y", "visible"), pose.T.tolist(), strict=True))
        (tmp_path / f"{number}.json").write_text(json.dumps([{"name": "person", "keypoints": keypoints}]))
    np.testing.assert_array_equal([track.keypoints for track in read_poses(tmp_path, fps=30)], [poses])


def test_the_format_says_which_estimator_wrote_it(save, any_format, poses):
    expected = {"openpose": "openpose", "ultralytics": "ultralytics"}
    expected |= {"alphapose": "alphapose", "alphapose_keyed": "alphapose"}
    expected |= {"mediapipe": "mediapipe", "row_per_joint": "mediapipe"}
    assert read_poses(save(any_format, poses[:3]), 30, SIZE)[0].estimator == expected.get(any_format)


def test_the_body_is_found_among_other_points(tmp_path, poses):
    def joints(points):
        names = [*COCO_JOINTS, "left_heel", "right_heel"]
        return [
            {"id": n, "name": name, "x": p[0], "y": p[1]}
            for n, (name, p) in enumerate(zip(names, points.tolist(), strict=True))
        ]

    def person(pose):
        pose = np.r_[pose, pose[-2:]] / (*SIZE, 1)
        return {
            "id": 4,
            "world_landmarks": joints(pose - 0.5),
            "left_hand": joints(pose / 9),
            "landmarks": joints(pose),
        }

    frames = [{"frame": n, "people": [person(pose)]} for n, pose in enumerate(poses)]
    (tmp_path / "a.json").write_text(json.dumps({"info": {"width": 1920, "height": 1080, "fps": 30}, "frames": frames}))
    (track,) = read_poses(tmp_path / "a.json")
    np.testing.assert_allclose(track.keypoints[..., :2], poses[..., :2], atol=0.01)
    assert track.track_id == 4


@pytest.mark.parametrize(
    "column",
    [
        lambda joint, points: {joint: points.tolist()},
        lambda joint, points: {joint: [dict(zip(("x", "y", "score"), p, strict=True)) for p in points.tolist()]},
        lambda joint, points: {
            f"{joint}_{a}": dict(enumerate(v)) for a, v in zip("xyc", points.T.tolist(), strict=True)
        },
    ],
)
def test_a_list_for_each_joint(tmp_path, poses, column):
    columns = {key: value for n, joint in enumerate(COCO_JOINTS) for key, value in column(joint, poses[:, n]).items()}
    (tmp_path / "a.json").write_text(json.dumps(columns))
    np.testing.assert_array_equal([track.keypoints for track in read_poses(tmp_path / "a.json", 30)], [poses])


def test_two_lists_that_could_be_the_poses_are_not_guessed_between(tmp_path, poses):
    np.savez(tmp_path / "a.npz", ana=poses, ben=poses)
    with pytest.raises(GaitError, match=r"several lists may be the poses \(ana, ben\)"):
        read_poses(tmp_path / "a.npz", 30)


def test_mmpose_draws_a_figure_on_an_empty_picture(tmp_path, poses):
    def instance(pose, score, box):
        return {"keypoints": pose[:, :2].tolist(), "keypoint_scores": [score] * 17, "bbox": [box]}

    frames = [instance(pose, 0.8, [5.5, 9.1, 80.2, 300.7]) for pose in poses]
    frames += [instance(poses[0] * 2, 0.2, [0, 0, 1920, 1080])] * 90
    (tmp_path / "a.json").write_text(json.dumps([{"frame_id": n, "instances": [f]} for n, f in enumerate(frames)]))
    assert [len(track) for track in read_poses(tmp_path / "a.json", 30)] == [60]


@pytest.mark.parametrize("format", ["mmpose_pictures", "ultralytics"])
def test_people_side_by_side_in_a_file_are_no_frames(save, format, poses):
    close = np.stack([poses, poses + np.float32([60, 0, 0])], axis=1)
    assert [len(track) for track in read_poses(save(format, dict(enumerate(close))), 30, SIZE)] == [60, 60]


def test_other_lists_of_numbers_do_not_hide_the_poses(tmp_path, poses):
    for n, pose in enumerate(poses):
        people = [{"pose_keypoints_2d": pose.ravel().tolist(), "segmentation": [list(range(30 + n))] * 2}] * (n > 9)
        candidates = [{str(joint): [*point.tolist()] * (1 + n % 2) for joint, point in enumerate(pose)}]
        (tmp_path / f"{n}_keypoints.json").write_text(json.dumps({"people": people, "part_candidates": candidates}))
    np.testing.assert_array_equal([track.keypoints for track in read_poses(tmp_path, 30)], [poses[10:]])

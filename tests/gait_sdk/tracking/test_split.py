import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gait_sdk import GaitError, read_poses
from gait_sdk.tracking import split_tracks
from gait_sdk.tracking.bodies import measure_bodies

FPS = 30


def trunk(poses):
    return poses[..., [5, 6, 11, 12], :2].mean(-2)


def height(pose):
    return measure_bodies(pose[None])[0, 2]


def moved(poses, dx=0.0, dy=0.0):
    return poses + np.float32([dx, dy, 0])


def crossing(first, second, scale=1.0):
    """`second`, resized and turned so that it meets `first` head-on in their middle frame."""
    middle, second = len(first) // 2, second[: len(first)].copy()
    size = scale * height(first[middle]) / height(second[middle])
    same_way = np.prod([trunk(poses)[-1, 0] - trunk(poses)[0, 0] for poses in (first, second)]) > 0
    second[..., :2] = (second[..., :2] - trunk(second)[middle]) * [-size if same_way else size, size]
    return moved(second, *trunk(first)[middle])


def follow(people, shown=None, ids=None, fps=FPS, seed=0):
    """Track people [P][T,17,3] from shuffled detections. Returns the tracks, and who is in each frame of each."""
    people = np.array(people, np.float32)
    who, frames = np.nonzero(np.ones(people.shape[:2]) if shown is None else shown)
    order = np.random.default_rng(seed).permutation(len(who))
    who, frames = who[order], frames[order]
    tracks = split_tracks(frames, people[who, frames], fps, None if ids is None else np.asarray(ids)[who, frames])
    owners = []
    for track in tracks:
        same = (people[:, track.start_frame :][:, : len(track), :, :2] == track.keypoints[..., :2]) | (
            track.keypoints[..., 2:] == 0
        )
        owners.append(same.all((2, 3)).argmax(0)[track.keypoints[..., 2].any(1)])
    return tracks, owners


def assert_unmixed(owners, count, at_least=1):
    assert [len(set(owner)) for owner in owners] == [1] * count
    assert min(map(len, owners)) >= at_least


@given(
    st.integers(0, 3),
    st.sampled_from([45, 90]),
    st.floats(0.85, 1.15),
    st.sampled_from([1, 2, 3]),
    st.floats(0, 0.3),
    st.integers(0, 999),
)
def test_crossing_walkers_in_random_order_are_two_unmixed_tracks(walk, person, view, scale, every, hidden, seed):
    first = walk(person)[::every]
    second = crossing(first, walk(person + 1, view)[::every], scale)
    apart = np.linalg.norm(trunk(first) - trunk(second), axis=1) >= hidden * height(first[len(first) // 2])
    shown = np.array([np.ones(len(first), bool), apart])
    _, owners = follow([first, second], shown, fps=FPS / every, seed=seed)
    assert_unmixed(owners, 2, 0.9 * apart.sum())


def test_real_walks_laid_across_each_other_stay_apart(shared):
    data = np.load(shared / "data" / "sideview_train.npz")
    walks = np.split(data["keypoints"], np.cumsum(data["length"])[:-1])
    for first, second in zip(walks[:25], walks[25:], strict=True):
        first = first[: len(second)]
        _, owners = follow([first, crossing(first, second)])
        assert_unmixed(owners, 2, 0.9 * len(first))


def test_a_real_walker_never_jumps_to_the_bystander(shared):
    results = json.loads((shared / "data" / "formats" / "alphapose_with_bystander.json").read_text())
    frames = [int(result["image_id"].split(".")[0]) for result in results]
    poses = np.reshape([result["keypoints"] for result in results], (-1, 17, 3))
    tracks = split_tracks(frames, poses, 15, [result["idx"][0] for result in results])
    (walker,) = [track for track in tracks if ((track.keypoints[..., 0] < 1000) & (track.keypoints[..., 2] > 0)).any()]
    assert len(walker) == 68
    assert walker.keypoints[..., 0].max() < 1000


@given(st.integers(0, 999), st.floats(0, 0.3), st.sampled_from([0, 45, 90, 180]))
def test_a_lone_walker_with_missing_joints_comes_back_whole(walk, seed, share, view):
    poses = walk(0, view)
    poses[np.random.default_rng(seed).random(poses.shape[:2]) < share] = 0
    (track,) = split_tracks(np.arange(len(poses)) + 1000, poses, FPS)
    assert (track.start_frame, track.fps) == (1000, FPS)
    np.testing.assert_array_equal(track.keypoints, poses)


def test_legs_that_go_missing_do_not_end_a_track(walk):
    poses = walk()
    poses[40:80, 11:] = np.nan
    assert len(split_tracks(np.arange(120), poses, FPS)) == 1


@pytest.mark.parametrize(("gap", "ids", "count"), [(25, None, 1), (50, None, 2), (50, 7, 1)])
def test_gaps(walk, gap, ids, count):
    shown = np.ones((1, 120), bool)
    shown[0, 35 : 35 + gap] = False
    tracks, _ = follow([walk()], shown, ids and np.full((1, 120), ids))
    assert len(tracks) == count
    assert sum(track.keypoints[..., 2].any(1).sum() for track in tracks) == 120 - gap
    assert count > 1 or len(tracks[0]) == 120


@pytest.mark.parametrize("ids", [None, np.zeros((2, 120))])
@pytest.mark.parametrize("gap", [2, 6, 15])
def test_someone_who_comes_in_where_another_left_is_a_new_track(walk, gap, ids):
    first = walk(0)
    shown = np.array([np.arange(120) < 60, np.arange(120) >= 60 + gap])
    _, owners = follow([first, crossing(first, walk(1))], shown, ids)
    assert_unmixed(owners, 2, 60 - gap)


@pytest.mark.parametrize("distance", [0.25, 0.5, 3])
def test_a_one_person_estimator_that_jumps_to_a_bystander(walk, distance):
    first = walk(0)
    still = moved(np.repeat(crossing(first, walk(1))[60:61], 120, 0), distance * height(first[60]))
    shown = np.array([np.arange(120) < 60, np.arange(120) >= 60])
    assert_unmixed(follow([first, still], shown, np.zeros((2, 120)))[1], 2, 55)


def useless_ids(kind, people):
    rng = np.random.default_rng(0)
    return {
        "constant": np.zeros((2, 120)),
        "place in the list": rng.random((2, 120)).argsort(0),
        "left to right": trunk(np.array(people))[..., 0].argsort(0),
        "count of detections": np.arange(240).reshape(2, 120),
        "none": np.full((2, 120), -1),
        "nan": np.full((2, 120), np.nan),
    }[kind]


@pytest.mark.parametrize(
    "kind", ["constant", "place in the list", "left to right", "count of detections", "none", "nan"]
)
def test_useless_ids_are_ignored(walk, kind):
    people = [walk(0), crossing(walk(0), walk(1))]
    tracks, owners = follow(people, ids=useless_ids(kind, people))
    assert_unmixed(owners, 2, 110)
    assert tracks[0].track_id != tracks[1].track_id


@pytest.mark.parametrize("names", [(7, 3), ("ana", "bo")])
def test_real_ids_separate_people_whom_nothing_else_could(walk, names):
    tracks, owners = follow([walk(), moved(walk(), 0.5)], ids=np.repeat(names, 120).reshape(2, 120))
    assert_unmixed(owners, 2, 120)
    assert [track.track_id for track in tracks] == [names[owner[0]] for owner in owners]


def test_a_new_real_id_begins_a_new_track(walk):
    tracks, _ = follow([walk()], ids=[[4] * 70 + [5] * 50])
    assert [(track.track_id, len(track)) for track in tracks] == [(4, 70), (5, 50)]


@pytest.mark.parametrize("since", [0, 50])
def test_a_person_detected_twice_is_one_track(walk, since):
    double = moved(walk(), 1, -1) * np.float32([1, 1, 0.5])
    _, owners = follow([walk(), double], np.array([np.ones(120, bool), np.arange(120) >= since]))
    assert [owner.tolist() for owner in owners] == [[0] * 120]


def test_a_flicker_is_dropped_only_beside_a_steady_track(walk):
    people = [walk(), moved(walk(), 0, 900)]
    flicker = np.arange(120) // 4 == 10
    assert len(follow(people, np.array([np.ones(120, bool), flicker]))[0]) == 1
    assert len(follow(people, np.array([flicker, flicker]))[0]) == 2


def on_the_spot(poses):
    return poses - np.pad(trunk(poses), ((0, 0), (0, 1)))[:, None] + np.float32([400, 400, 0])


@pytest.mark.parametrize("speed", [0.005, 0.01, 0.025], ids="{} heights a frame".format)
@pytest.mark.parametrize("ids", [False, True], ids=["no ids", "places in the list"])
@pytest.mark.parametrize("hidden", [0.05, 0.1, 0.2])
def test_one_figure_for_two_people_who_cross_does_not_swap_them(walk, speed, ids, hidden):
    stays, frames = on_the_spot(walk(0, seconds=6.0)), np.arange(180)
    offset = speed * (frames - 90)
    passes = on_the_spot(walk(0, take=1, seconds=6.0))
    passes[..., 0] += offset[:, None] * height(stays[90])
    shown = np.array([(offset <= 0) | (offset > hidden), (offset > 0) | (offset < -hidden)])
    _, owners = follow([stays, passes], shown, (shown.cumsum(0) - 1) if ids else None)
    assert all(len(set(owner)) == 1 for owner in owners)
    assert sum(map(len, owners)) > 0.7 * shown.sum()


@pytest.mark.parametrize(
    "part", [[5, 7, 9], [12, 14, 16], [11, 12, 13, 14, 15, 16], [0, 1, 2, 3, 4], [15], [0, 1, 2, 3, 4, 5, 7, 9]]
)
@pytest.mark.parametrize("view", [0, 90])
def test_a_limb_drawn_as_a_figure_of_its_own_rejoins_its_body(walk, part, view):
    poses = walk(view=view)
    body, limb = poses.copy(), np.zeros_like(poses[35:60])
    limb[:, part], body[35:60, part] = poses[35:60, part], 0
    (track,) = split_tracks(np.r_[35:60, 0:120], np.concatenate([limb, body]), FPS)
    np.testing.assert_array_equal(track.keypoints, poses)


def test_the_head_of_someone_else_is_no_loose_limb(walk):
    poses = walk()
    head = moved(poses, 0.4 * height(poses[60]))
    poses[:, :5] = head[:, 7:] = 0
    assert_unmixed(follow([poses, head])[1], 2, 100)


@pytest.mark.parametrize("fps", [10.0, 30.0])
def test_someone_who_takes_over_a_figure_and_goes_back_is_a_new_track(walk, fps):
    there = walk(fps=fps)
    middle = len(there) // 2
    back = crossing(there, walk(1, fps=fps))[middle:]
    tracks = split_tracks(np.arange(len(there)), np.concatenate([there[:middle], back]), fps)
    assert [len(track) for track in tracks] == pytest.approx([middle] * 2, abs=1)


@given(st.integers(0, 999), st.booleans())
def test_people_who_come_and_go_in_their_own_lanes_never_mix(walk, seed, with_ids):
    rng = np.random.default_rng(seed)
    people = [moved(walk(person), 0, 600 * person) for person in range(4)]
    shown = rng.random((4, 120)) > 0.1
    _, owners = follow(people, shown, np.indices(shown.shape)[0] if with_ids else None, seed=seed)
    assert_unmixed(owners, 4, shown.sum(1).min())


def test_the_reported_cases(shared):
    (walker,) = read_poses(shared / "data/cases/loose-limb.json", fps=30)
    assert walker.keypoints[..., 2].all() and len(walker) == 120
    for track in read_poses(shared / "data/cases/crossing-swap.csv", fps=30):
        hips = track.keypoints[track.keypoints[:, 11, 2] > 0, 11, 0]
        assert np.ptp(hips) < 10 or ((np.diff(hips) < 1).all() and (abs(hips - 403) < 3).sum() < 8)


def test_a_crowd_in_lanes(walk):
    lanes = [moved(walk(0), 0, 120 * lane) for lane in range(6)]
    people = lanes + [crossing(lane, walk(1)) for lane in lanes]
    assert_unmixed(follow(people)[1], 12, 110)


def test_frame_numbers_far_apart_cost_no_memory(walk):
    tracks = split_tracks([0, 1, 10**15], walk()[:3], FPS, [1, 1, 1])
    assert [(len(track), track.track_id) for track in tracks] == [(2, 1), (1, 2)]


def test_poses_without_joints_are_nobody():
    assert split_tracks([], np.zeros((0, 17, 3)), FPS) == []
    assert split_tracks([0, 1], np.full((2, 17, 3), np.nan), FPS) == []


@pytest.mark.parametrize(
    ("frames", "fps", "ids", "message"),
    [
        ([0.5, 1], 30, None, "whole frame numbers"),
        ([0, 1], 0, None, "fps"),
        ([0, 1], 30, [1], "one id for each"),
        ([0, 1], 30, [{}, {}], "number or a string"),
        (np.arange(1000) * 10**5, 1e5, None, "tracks span"),
        ([0] * 1001, 30, None, "limit is 1,000"),
    ],
)
def test_bad_input(frames, fps, ids, message):
    with pytest.raises(GaitError, match=message):
        split_tracks(frames, np.ones((len(frames), 17, 3)), fps, ids)

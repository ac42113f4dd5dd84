import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gait_sdk import PoseSequence, read_poses
from gait_sdk.matching.quality import assess


def judge(keypoints, fps=30.0):
    return assess(PoseSequence(keypoints.astype(np.float32), fps))


def standing(pose, seconds, jitter=0.005):
    """Swaying, under an estimator's jitter."""
    frames, height = round(30 * seconds), np.ptp(pose[:, 1])
    keypoints = np.repeat(pose[None], frames, 0)
    keypoints[..., 0] += 0.04 * np.sin(np.arange(frames) / 8)[:, None] * (pose[:, 1].max() - pose[:, 1])
    keypoints[..., :2] += np.random.default_rng(0).normal(0, jitter * height, (frames, 17, 2))
    return keypoints


@pytest.mark.parametrize("view", [0, 45, 90, 180, 270])
@pytest.mark.parametrize("fps", [10.0, 30.0, 60.0])
def test_a_walk_passes_whole_from_any_side(walk, view, fps):
    keypoints = walk(view=view, fps=fps)
    quality = judge(keypoints, fps)
    assert quality.usable and quality.reason is None
    assert quality.walking_seconds > 3 and len(quality.walk) == len(keypoints)


def test_a_treadmill_and_swapped_legs_pass(walk):
    keypoints = walk()
    keypoints[..., :2] += 400 - keypoints[:, 11:13, :2].mean(1, keepdims=True)
    keypoints[20:50, 13:] = keypoints[20:50, [14, 13, 16, 15]]
    assert judge(keypoints).usable


@pytest.mark.parametrize("view", [0, 90])
@pytest.mark.parametrize("jitter", [0, 0.005, 0.02])
def test_standing_is_not_walking(walk, view, jitter):
    quality = judge(standing(walk(view=view)[10], 5, jitter))
    assert not quality.usable and quality.walk is None and quality.reason.startswith("not walking")


def test_ankles_that_drift_while_the_knees_hold_still_are_not_walking(walk):
    pose, rng = walk(view=0)[10], np.random.default_rng(0)
    unsure = np.ptp(pose[:, 1]) * np.where(np.arange(17) < 15, 0.008, 0.02)[:, None]
    passed = 0
    for _ in range(40):
        knots = rng.normal(size=(34, 16))
        drift = np.column_stack([np.interp(np.arange(90) / 6, np.arange(16), each) for each in knots])
        keypoints = standing(pose, 3, jitter=0.002)
        keypoints[..., :2] += unsure * drift.reshape(90, 17, 2)
        passed += judge(keypoints).usable
    assert passed < 20  # by the ankles alone, all pass


def test_a_figure_that_glides_is_not_walking(walk):
    keypoints = standing(walk()[10], 4)
    keypoints[..., 0] += 5 * np.arange(len(keypoints))[:, None]
    assert judge(keypoints).reason.startswith("not walking")


def test_standing_before_and_after_is_cut_off(walk):
    keypoints = walk()
    quality = judge(np.concatenate([standing(keypoints[0], 5), keypoints, standing(keypoints[-1], 5)]))
    assert quality.walk.start_frame == pytest.approx(150, abs=20)
    assert quality.walk.seconds == pytest.approx(4, abs=1)


@pytest.mark.parametrize("name", ["cycling", "crouching", "squatting", "tapping"])
@pytest.mark.parametrize("view", [0, 30, 60, 90, 135, 180])
def test_moving_the_legs_in_other_ways_is_not_walking(activity, name, view):
    verdicts = [judge(activity(name, view, seed)) for seed in range(10)]
    refused = sum(not quality.usable and quality.reason.startswith("not walking") for quality in verdicts)
    assert refused >= (10 if 45 <= view <= 135 else 8)


@pytest.mark.parametrize("view", [0, 45, 90, 180])
@pytest.mark.parametrize("cadence", [0.9, 1.3, 2.4, 2.9])
def test_old_people_and_children_pass_and_their_cadence_is_measured(walk, view, cadence):
    keypoints = walk(view=view)
    quality = judge(keypoints, 30 * cadence / judge(walk()).cadence)
    own = judge(keypoints).cadence / judge(walk()).cadence
    assert quality.usable and quality.cadence == pytest.approx(cadence * own, rel=0.02)


def test_the_cadence_is_that_of_the_feet(walk):
    keypoints = walk(seconds=12.0)
    ahead = np.convolve(keypoints[:, 15, 0] - keypoints[:, 16, 0], np.ones(5), "same")
    passings = np.flatnonzero(np.diff(np.sign(ahead)))
    assert judge(keypoints).cadence == pytest.approx(60 / np.mean(passings[2:] - passings[:-2]), rel=0.015)


@pytest.mark.parametrize("view", [0, 45, 90, 180])
@pytest.mark.parametrize("cadence", [0.45, 3.7])
def test_a_wrong_frame_rate_is_named(walk, view, cadence):
    keypoints = walk(view=view)
    fps = round(30 * cadence / judge(keypoints).cadence)
    quality = judge(keypoints, fps)
    assert not quality.usable and "cadence" in quality.reason and f"fps really {fps}?" in quality.reason


@pytest.mark.parametrize("fps", [3.9, 4.0, 4.5])
def test_four_frames_a_second_are_enough(walk, fps):
    assert judge(walk(fps=fps), fps).usable


def test_feet_below_the_picture_are_cut_off(walk):
    keypoints = walk()
    keypoints[96:, :, 1] += 100
    below = keypoints[..., 1] > (edge := np.ceil(keypoints[:96, :, 1].max()) + 1)
    keypoints[below, 1:] = edge, 0.45
    kept = judge(keypoints).walk.keypoints
    assert len(kept) == 96 and kept[..., 1].max() < edge


def test_less_than_a_stride_is_too_short(walk):
    for keypoints, fps in [(walk()[:1], 30), (walk()[:30], 30), (walk(fps=3.0), 3)]:
        assert judge(keypoints, fps).reason.startswith("too short")


@pytest.mark.parametrize(("joints", "confidence"), [([13, 14, 15, 16], 0), ([13, 14, 15, 16], 0.2), ([15], 0)])
def test_hidden_legs_are_refused(walk, joints, confidence):
    keypoints = walk()
    keypoints[:, joints, 2] = confidence
    assert judge(keypoints).reason.startswith("legs hidden")


def test_a_body_that_is_not_upright_is_refused(walk):
    for turned in (walk() * [1, -1, 1] + [0, 720, 0], walk()[..., [1, 0, 2]]):
        assert judge(turned).reason.startswith("not walking: the body is not upright")


def test_a_track_that_jumps_to_another_person_keeps_the_longer_part(walk):
    quality = judge(np.concatenate([walk(0, seconds=2.0) + np.array([2000, 0, 0]), walk(1)]))
    assert (quality.walk.start_frame, len(quality.walk)) == (60, 120)


@given(seed=st.integers(0, 10**6), frames=st.integers(1, 150), missing=st.floats(0, 1), fps=st.floats(1, 120))
def test_noise_gets_a_verdict_and_is_never_a_walk(seed, frames, missing, fps):
    rng = np.random.default_rng(seed)
    keypoints = rng.uniform(2, 500, (frames, 17, 3))
    keypoints[..., 2] = rng.random((frames, 17)) >= missing
    assert judge(keypoints, fps).reason.startswith(("too short", "not walking", "legs hidden"))


def test_real_people_who_stand_are_not_walking(shared):
    for track in read_poses(shared / "data/formats/alphapose_standing.json", fps=15):
        assert assess(track).reason.startswith("not walking")
    walker, bystander, *_ = read_poses(shared / "data/formats/alphapose_with_bystander.json", fps=15)
    assert assess(walker).usable and assess(bystander).reason.startswith("not walking")


@pytest.mark.parametrize("name", ["psymo_test", "kth_test", "h36m_test", "sideview_train"])
def test_nearly_all_real_walks_pass(shared, name):
    with np.load(shared / "data" / f"{name}.npz") as data:
        walks, fps = np.split(data["keypoints"], data["length"].cumsum()[:-1]), float(data["fps"])
    assert np.mean([judge(keypoints, fps).usable for keypoints in walks]) > 0.96


@pytest.mark.parametrize("joints", [[5, 6], [11, 12]])
def test_a_walk_without_a_trunk_is_refused_for_that(walk, joints):
    keypoints = walk()
    keypoints[:, joints] = 0
    assert "never seen" in judge(keypoints).reason

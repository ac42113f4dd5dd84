import contextlib

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from gait_sdk import GaitError, PoseSequence
from gait_sdk.model.preparation import Preparation
from gait_sdk.prepare import clean, clean_stretches, clean_walk
from gait_sdk.prepare.frames import flawless
from gait_sdk.prepare.gaps import guess_joints

PREPARATION = Preparation()


def cleaned(poses, fps=30):
    return clean_walk(PoseSequence(poses, fps), PREPARATION)


def spans(poses, fps=30):
    return [(stretch.start, stretch.stop) for stretch in clean_stretches(PoseSequence(poses, fps), PREPARATION)]


def error(result, truth):
    """Per joint, in body heights."""
    return np.linalg.norm(result[..., :2] - truth[..., :2], axis=-1) / np.ptp(truth[..., 1], axis=1).mean()


def test_an_unsure_far_arm_keeps_its_positions(walk):
    poses = walk()
    poses[:, [8, 10], 2] = 0.01
    np.testing.assert_array_equal(cleaned(poses), poses)


def test_scattered_gaps_are_filled_close_to_the_truth(walk):
    poses = walk()
    lost = np.random.default_rng(0).random(poses.shape[:2]) < 0.1
    lost[0, 15] = lost[-1, 11] = lost[50:53] = True
    poses[lost] = np.nan
    result = cleaned(poses)
    np.testing.assert_array_equal(result[~lost], poses[~lost])
    assert error(result, walk())[lost].mean() < 0.02
    assert error(result, walk()).max() < 0.08


@pytest.mark.parametrize("scale", [0.2, 1, 100])
def test_junk_frames_go_whatever_the_confidences_scale(walk, scale):
    poses = walk()
    poses[:7, :, 2] = 0.1
    poses[-12:, 13:, 2] = 0.1
    poses[60:62] += [200, 200, -0.9]
    poses[..., 2] *= scale
    assert spans(poses) == [(7, 108)]
    assert error(cleaned(poses), walk()[7:108]).max() < 0.05


def test_frames_with_the_legs_out_of_the_picture_go(walk):
    poses = walk()
    poses[90:, 13:] = 0
    assert spans(poses) == [(0, 90)]


def test_a_long_gap_is_cut_out_and_scraps_are_dropped(walk):
    poses = walk(seconds=8)
    poses[40:100] = poses[105:150] = 0
    assert spans(poses) == [(0, 40), (150, 240)]
    np.testing.assert_array_equal(cleaned(poses), poses[150:])


def test_frames_on_one_point_count_as_missing(walk):
    poses = walk()
    poses[:20, :, :2] = 300
    assert spans(poses) == [(20, 120)]


def test_a_side_that_is_never_seen_copies_its_twin(walk):
    poses = walk()
    poses[:, [2, 4, 8, 10, 12]] = 0
    result = cleaned(poses)[..., :2]
    np.testing.assert_array_equal(result[:, [2, 4, 12]], result[:, [1, 3, 11]])
    np.testing.assert_allclose(result[:, [8, 10]] - result[:, [6]], result[:, [7, 9]] - result[:, [5]], atol=1e-3)


@pytest.mark.parametrize("joints", [range(5), range(3), range(7, 11), range(13, 17)])
def test_parts_that_are_never_seen_are_placed_on_the_body(walk, joints):
    poses = walk()
    poses[:, joints] = 0
    assert error(cleaned(poses), walk())[:, joints].mean() < 0.13


@pytest.mark.parametrize("fps", [10, 15, 25, 60, 240])
def test_any_rate_becomes_the_models(walk, fps):
    result = cleaned(walk(fps=fps), fps)
    assert 118 <= len(result) <= 120
    assert error(result, walk()[: len(result)]).mean() < 0.02


def test_ntsc_is_not_resampled(walk):
    np.testing.assert_array_equal(cleaned(walk(), 30000 / 1001), walk())


def test_limits_are_named(walk):
    with pytest.raises(GaitError, match="too long"):
        clean.check_length(13 * 3600 * 30, 30)
    with pytest.raises(GaitError, match="at least 1"):
        cleaned(walk(), 1e-9)
    poses = walk()
    poses[10:-10] = 0
    with pytest.raises(GaitError, match=r"too short.*at most 10 frames"):
        cleaned(poses)
    poses = walk()
    poses[:, 11:13] = 0
    with pytest.raises(GaitError, match="hips are missing"):
        cleaned(poses)


damage = st.tuples(
    st.tuples(st.integers(0, 59), st.integers(1, 30), st.integers(0, 16), st.integers(1, 17)),
    st.sampled_from([slice(0, 2), slice(2, 3), slice(0, 3)]),
    st.sampled_from([0, -1, np.nan, np.inf, 0.01, 0.41, 3, -50, 400, 1e30]),
)


def damaged(poses, blows):
    for (frame, frames, joint, joints), channels, value in blows:
        poses[frame : frame + frames, joint : joint + joints, channels] = value
    return poses


@settings(max_examples=150)
@given(blows=st.lists(damage, max_size=6), fps=st.sampled_from([5, 15, 30, 50]))
def test_the_result_is_always_what_preparation_promises(walk, blows, fps):
    sequence = PoseSequence(damaged(walk(seconds=2), blows), fps)
    before = sequence.keypoints.copy()
    try:
        stretches = clean_stretches(sequence, PREPARATION)
    except GaitError:
        return
    for stretch in stretches:
        assert stretch.poses.dtype == np.float32
        assert np.isfinite(stretch.poses).all()
        assert (stretch.poses[..., 2] > 0).all()
    np.testing.assert_array_equal(sequence.keypoints, before)


@settings(max_examples=150)
@given(blows=st.lists(damage, max_size=2))
def test_the_quick_check_passes_only_what_cleaning_leaves_alone(walk, blows):
    poses = damaged(walk(seconds=2), blows)
    if flawless(poses[None], PREPARATION):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(clean, "flawless", lambda *_: False)
            np.testing.assert_array_equal(cleaned(poses), poses)
    else:
        assert blows


@settings(max_examples=60)
@given(walks=st.lists(st.tuples(st.lists(damage, max_size=4), st.sampled_from([15, 30])), min_size=2, max_size=4))
def test_walks_cleaned_together_do_not_affect_each_other(walk, walks):
    sequences, alone = [], []
    for person, (blows, fps) in enumerate(walks):
        sequence = PoseSequence(damaged(walk(person, seconds=2) * [1, 1, 3**person], blows), fps)
        with contextlib.suppress(GaitError):
            alone.append([vars(stretch) for stretch in clean_stretches(sequence, PREPARATION)])
            sequences.append(sequence)
    assume(sequences)
    np.testing.assert_equal([list(map(vars, each)) for each in clean.clean_together(sequences, PREPARATION)], alone)


def test_beside_a_nose_alone_the_ears_sit_above_the_neck(walk):
    poses, known = walk(), np.ones((17, 120), bool)
    guessed = poses.copy()
    guessed[:, 1:5], known[1:5] = 0, False
    guess_joints(guessed, known)
    ears = poses[:, 3:5, :2]
    assert np.abs(guessed[:, 3:5, :2] - ears).mean() < 0.7 * np.abs(poses[:, :1, :2] - ears).mean()

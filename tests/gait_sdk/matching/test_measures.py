from dataclasses import replace

import numpy as np
import pytest

from gait_sdk.matching.evidence import merge, observe
from gait_sdk.matching.measures import measure
from gait_sdk.matching.quality import assess
from gait_sdk.poses.sequence import PoseSequence
from training.simulation import simulate_walks


@pytest.fixture(scope="module")
def views():
    return [PoseSequence(each, 30) for each in simulate_walks(1, (0, 90, 180, 270), 1).keypoints]


def test_the_view_goes_round_with_the_camera(views):
    turns = np.array([measure(walk, 1.8)["view"][0] for walk in views])
    np.testing.assert_allclose(np.abs(np.angle(turns / np.roll(turns, 1), deg=True)), 90, atol=25)


def test_lengths_and_places_follow_the_picture(views):
    plain, moved = (
        measure(replace(views[1], keypoints=views[1].keypoints * (k, k, 1) + (x, 0, 0)), 1.8)
        for k, x in ((1, 0), (2, 50))
    )
    for name, shift in (("length", 0), ("feet", 50), ("velocity", 0)):
        np.testing.assert_allclose(moved[name], 2 * plain[name] + shift, rtol=1e-3)


def test_missing_parts_and_raised_hands_are_noted(views):
    faceless, texting = views[1].keypoints.copy(), views[1].keypoints.copy()
    faceless[:, [0, 1, 2, 3, 4, 8, 10]] = 0
    texting[:, 9:11, 1] = texting[:, 7:9, 1] - 5
    records = np.stack([measure(PoseSequence(each, 30), None) for each in (views[1].keypoints, faceless, texting)])
    assert records["missing"].tolist() == [[0, 0, 0, 0], [1, 0, 1, 0], [0, 0, 0, 0]]
    np.testing.assert_allclose(records["busy"], [0, 0, 1], atol=0.05)


def test_a_walk_whose_body_never_shows_whole_has_no_size(views):
    keypoints = views[1].keypoints.copy()
    keypoints[:, 13] = 0
    assert np.isnan(measure(PoseSequence(keypoints, 30), None)["length"]).all()


def test_a_tracks_pieces_merge_into_about_the_whole(sdk, views):
    pieces = [replace(views[1], keypoints=part) for part in np.split(views[1].keypoints, 2)]
    whole, *parts = observe(sdk, [assess(walk) for walk in (views[1], *pieces)], ["door"] * 3)
    merged = merge(parts)
    assert merged.seconds == whole.seconds and merged.camera == "door" and merged.embedding @ whole.embedding > 0.95
    np.testing.assert_allclose(merged.measures["length"], whole.measures["length"], rtol=0.05)

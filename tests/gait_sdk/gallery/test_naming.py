"""Enrol today, ask tomorrow: the bundled model at a simulated site with fixed cameras."""

import json
from dataclasses import replace

import numpy as np
import pytest

from gait_sdk import GaitError, Gallery
from gait_sdk.gallery import Walk, search
from gait_sdk.matching.evidence import observe
from gait_sdk.matching.quality import assess
from training.simulation.site import SITE_RECIPE, simulate_site

PEOPLE, ENROLLED, CAMERAS = 40, 10, 4
FACE, ARMS, FAR_ARM = [0, 1, 2, 3, 4], [7, 8, 9, 10], [8, 10]


def two_days(seed):
    site = simulate_site(PEOPLE, CAMERAS, 2, 1, seed, recipe=replace(SITE_RECIPE, ages=0))
    walks = [Walk(f"p{p}", walk, f"c{c}") for walk, p, c in zip(site.walks, site.person, site.camera, strict=True)]
    return [[walks[row] for row in np.flatnonzero(site.day == day)] for day in (0, 1)]


@pytest.fixture(scope="module")
def days():
    return two_days(5)


@pytest.fixture
def make(sdk, tmp_path_factory):
    opened = []

    def gallery_of(walks, adapt=True):
        opened.append(Gallery(tmp_path_factory.mktemp("site") / "people.db", sdk))
        opened[-1].enroll_many(walks)
        if adapt:
            opened[-1].adapt()
        return opened[-1]

    yield gallery_of
    for gallery in opened:
        gallery.close()


@pytest.fixture
def site(make, days):
    return make(days[0][: ENROLLED * CAMERAS])


def changed(walks, move=lambda points: points, without=()):
    def change(walk):
        keypoints = walk.keypoints.copy()
        seen = keypoints[..., 2] > 0
        keypoints[seen, :2] = move(keypoints[seen, :2])
        keypoints[:, list(without)] = 0
        return replace(walk, keypoints=keypoints)

    return [walk._replace(sequence=change(walk.sequence)) for walk in walks]


def zoomed(factor):
    return lambda points: (points - (640, 360)) * factor + (640, 360)


def ask(gallery, walks, together=1, **options):
    """The shares named, ranked first, and given a name that is not theirs."""
    names, known, wrong = set(gallery.names()), [], []
    for start in range(0, len(walks), together):
        (name, *_), sequences, cameras = zip(*walks[start : start + together], strict=True)
        result = gallery.identify(list(sequences), camera=cameras, **options)
        wrong.append(result.name not in (None, name))
        if name in names:
            known.append((result.name == name, bool(result.candidates) and result.candidates[0].name == name))
    return *np.mean(known or [(0, 0)], 0), np.mean(wrong)


def test_the_floor_helps_and_a_visit_helps_more(make, site, days):
    _, plain_first, _ = ask(make(days[0][: ENROLLED * CAMERAS], adapt=False), days[1])
    named, first, wrong = ask(site, days[1])
    visit, _, visit_wrong = ask(site, days[1], together=CAMERAS)
    assert first > plain_first and visit > named >= 0.2
    assert wrong <= 0.03 and visit_wrong <= 0.05


def test_the_rate_is_kept_and_is_not_needlessly_strict(make, days):
    """Over three sites, since one near twin among a site's 30 strangers is named again and again."""
    named = []
    for first, second in (days, two_days(6), two_days(7)):
        gallery, strangers = (
            make(first[: ENROLLED * CAMERAS]),
            first[ENROLLED * CAMERAS :] + second[ENROLLED * CAMERAS :],
        )
        named.append([ask(gallery, strangers, rate=rate)[2] for rate in (None, 0.1, 0.3)])
    usual, tenth, third = np.mean(named, 0)
    assert usual <= 0.03 and 0.03 <= tenth <= 0.2 and 0.15 <= third <= 0.45


@pytest.mark.parametrize("people", [1, 3])
@pytest.mark.parametrize("without", [[], FACE + ARMS], ids=["whole", "trunk and legs"])
def test_a_few_people_name_no_strangers_of_their_own_day_without_camera_names(make, days, people, without):
    walks = [walk._replace(camera=None) for walk in changed(days[0], without=without)]
    gallery = make(walks[: people * CAMERAS], adapt=False)
    assert ask(gallery, walks[people * CAMERAS :])[2] <= 0.03


@pytest.mark.parametrize(
    "change",
    [
        {"move": zoomed(1.06)},
        {"move": zoomed(1.5)},
        {"move": lambda points: np.add(points, (64, 36))},
        {"without": ARMS},
    ],
    ids=["zoomed", "resolution", "knocked", "no arms"],
)
def test_a_change_after_adapting_causes_no_wrong_names(site, days, change):
    assert ask(site, changed(days[1], **change))[2] <= 0.03


def test_a_missing_arm_costs_few_names(site, days):
    own = days[1][: ENROLLED * CAMERAS]
    assert ask(site, changed(own, without=FAR_ARM))[0] >= 0.5 * ask(site, own)[0]


def test_a_moved_camera_is_noticed_and_a_steady_one_is_not(site, days, caplog):
    for _ in range(2):
        ask(site, days[1])
    assert site.moved_cameras() == [] and not caplog.text
    own = [walk for day in days for walk in day[: ENROLLED * CAMERAS] if walk.camera == "c1"]
    ask(site, changed(own, lambda points: points - (0, 60)))
    assert site.moved_cameras() == ["c1"] and caplog.text.count("'c1' seems to have moved") == 1


def test_cameras_that_are_held_in_the_hand_earn_no_trust_in_size(make, days):
    zooms = np.exp(np.random.default_rng(0).normal(0, 0.2, 2 * len(days[0])))
    shaky = [
        changed([walk], lambda points, zoom=zoom: points * zoom + (0, 900 * (1 - zoom)))[0]
        for walk, zoom in zip(days[0] + days[1], zooms, strict=True)
    ]
    first, later = shaky[: ENROLLED * CAMERAS], shaky[len(days[0]) :]
    (_, adapted, wrong), (_, plain, _) = (ask(make(first, adapt), later) for adapt in (True, False))
    assert adapted >= plain - 0.08 and wrong <= 0.03


def test_one_person_under_two_names_costs_only_that_person_and_is_reported(make, site, days, caplog):
    others = days[1][CAMERAS : ENROLLED * CAMERAS]
    again = [walk._replace(name="again") for walk in changed(days[0][:CAMERAS], lambda points: points + 1)]
    doubled = make(days[0][: ENROLLED * CAMERAS] + again)
    assert ask(doubled, others)[0] >= 0.8 * ask(site, others)[0]
    assert [set(pair) for pair in doubled.duplicates()] == [{"p0", "again"}] and "like one person" in caplog.text
    assert site.duplicates() == []


def test_a_gallery_beyond_its_sample_scores_a_shortlist(make, days, monkeypatch):
    whole = ask(make(days[0][: 30 * CAMERAS]), days[1])
    monkeypatch.setattr(search, "SAMPLE", 15 * CAMERAS)
    named, first, wrong = ask(make(days[0][: 30 * CAMERAS]), days[1])
    assert first >= whole[1] - 0.15 and named >= 0.5 * whole[0] and wrong <= 0.03


def test_another_estimator_is_given_as_the_reason(make, days):
    gallery = make([walk._replace(sequence=replace(walk.sequence, estimator="one")) for walk in days[0][:20]])
    stranger = days[0][-1]
    reason = gallery.identify(replace(stranger.sequence, estimator="other"), camera=stranger.camera).reason
    assert "from other" in reason and "from one" in reason


def test_walks_may_come_as_evidence_and_count_once(site, sdk, toy, days):
    _, walk, camera = days[1][0]
    once = site.identify(walk, camera=camera)
    assert once == site.identify([walk, walk], camera=camera) == site.identify(observe(sdk, [assess(walk)], [camera]))
    assert once == site.identify([walk, replace(walk, keypoints=walk.keypoints[:9])], camera=[camera, "hall"])
    assert site.verify("p0", walk, camera=camera).score == pytest.approx(
        next(each.score for each in site.identify(walk, 99, camera=camera).candidates if each.name == "p0"), abs=1e-3
    )
    with pytest.raises(GaitError, match="another model"):
        site.identify(observe(toy(), [assess(walk)], [camera]))
    with pytest.raises(GaitError, match="one entry for each of the 2"):
        site.identify([walk, walk], camera=[camera])


def test_an_adapter_and_a_calibration_of_version_1_still_work(gallery, location, sdk, sql, walks):
    offset = np.random.default_rng(0).normal(0, 0.01, 256).tolist()
    adapter = {"version": 1, "offsets": {"door": offset}, "centre": [0.0] * 256, "damping": [offset], "shift": 0.1}
    calibration = {"version": 1, "rate": 0.02, "level": -3.5, "slope": 6.0, "lookalikes": -3.0}
    before = gallery.verify("Ana", walks["Ana"][2], camera="hall")
    sql(
        location,
        "INSERT INTO gait_tuning VALUES (?, ?, ?)",
        sdk.fingerprint,
        json.dumps(adapter).encode(),
        json.dumps(calibration),
    )
    with Gallery(location, sdk) as tuned:
        assert tuned.adapter.cameras == ["door"] and tuned.adapter.damping.shape == (1, 256)
        assert tuned.calibration.rate == 0.02 and tuned.calibration.impostors < 2.5
        assert tuned.verify("Ana", walks["Ana"][2], camera="hall").score != before.score
        assert tuned.identify(walks["Ana"][0], camera="door").candidates[0].name == "Ana"


def test_another_models_adapter_of_version_1_gives_its_cameras_floors(make, days, sql):
    gallery = make(days[0][: ENROLLED * CAMERAS], adapt=False)
    offsets = {f"c{camera}": [0.5] * 256 for camera in range(CAMERAS)}
    adapter = {"version": 1, "offsets": offsets, "centre": [0.1] * 256, "damping": [], "shift": 0.1}
    before = ask(gallery, days[1][: ENROLLED * CAMERAS])
    location = gallery._store.db.path
    sql(location, "INSERT INTO gait_tuning VALUES ('old', ?, NULL)", json.dumps(adapter).encode())
    sql(location, "UPDATE gait_state SET revision = revision + 1")
    assert gallery.adapter.cameras == list(offsets)
    assert sum(ask(gallery, days[1][: ENROLLED * CAMERAS])[:2]) > sum(before[:2])

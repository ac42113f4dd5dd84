import pytest

from gait_sdk import GaitError, Gallery

CAMERAS = ["left", "left", "side", "side", "right", "right"]


@pytest.fixture(scope="module")
def site(walks):
    """Every walk, with its person and its camera."""
    rows = [(walk, name, camera) for name in walks for walk, camera in zip(walks[name], CAMERAS, strict=True)]
    return tuple(map(list, zip(*rows, strict=True)))


def test_an_adapter_is_used_from_then_on_by_everyone(gallery, location, sdk, walks, site):
    sequences, _, cameras = site
    gallery.enroll("Dara", walks["Dara"][0], camera="left")
    with Gallery(location, sdk) as other:
        before = other.identify(walks["Dara"][4], camera="right")
        assert other.adapter is None
        adapter = gallery.adapt(sequences, cameras)
        after = other.identify(walks["Dara"][4], camera="right")
        assert other.adapter.to_bytes() == adapter.to_bytes()
    assert before != after == gallery.identify(walks["Dara"][4], camera="right")
    gallery.reset_tuning()
    assert gallery.identify(walks["Dara"][4], camera="right") == before


def test_a_calibration_is_stored_and_outlives_a_new_adapter(gallery, location, sdk, walks, site):
    sequences, names, cameras = site
    calibration = gallery.calibrate(sequences, names, cameras, rate=0.05)
    with Gallery(location, sdk) as other:
        assert other.calibration.to_dict() == calibration.to_dict()
        assert other.verify("Ana", walks["Ana"][0]).rate == 0.05
    gallery.adapt(sequences, cameras)
    assert gallery.calibration == calibration


def test_a_new_model_keeps_the_rate_and_the_floors(gallery, location, toy, walks, site):
    sequences, names, cameras = site
    gallery.adapt(sequences, cameras)
    gallery.calibrate(sequences, names, cameras, rate=0.05)
    with Gallery(location, toy("new")) as new:
        assert new.verify("Ana", walks["Ana"][0]).rate == 0.05
        assert new.adapter.cameras == gallery.adapter.cameras and not new.adapter.centre.any()
        kept, fitted = (
            {camera: floor.to_list() for camera, floor in each.adapter.floors.items()} for each in (new, gallery)
        )
        assert kept == fitted and len(kept) == 3


def test_labels_must_match_the_walks(gallery, site):
    sequences, names, cameras = site
    for call in (lambda: gallery.adapt(sequences, cameras[1:]), lambda: gallery.calibrate(sequences, names, "door")):
        with pytest.raises(GaitError, match="one entry for each of the 48 walks"):
            call()

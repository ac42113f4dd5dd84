"""How much of everything simulated walks vary. The defaults are meant to be true to life."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    recorded: float = 0.3  # share of a batch's filmed people that 3D recordings give, if there are any
    variety: float = 1.0  # of the fitted spread between people's joint curves, and of their paces
    ages: float = 0.04  # share of children, and of old people

    # Between the days of one person, and the walks of one day.
    drift: float = 0.35  # of the spread between people
    whims: float = 1.0  # of `population.WHIMS`
    pace: float = 0.06  # of the logarithm of speed
    hurry: float = 0.2  # share of walks in a hurry or strolling
    busy: float = 0.2  # share of days with a bag, a phone or a pocket in one hand or both
    clothes: float = 0.005  # m by which they move an estimator's joints
    turning: float = 0.25  # share of walks that are on a curve
    stops: float = 0.04  # share of walks with a stop
    treadmill: float = 0.05  # share of walks that stay in one place in the picture
    short: float = 0.2  # share of clips shorter than a window

    # The pose estimator. Lengths are in metres on the body.
    convention: float = 0.012  # where it puts each joint
    figure: float = 0.005  # and how that depends on the person
    view_bias: float = 0.005  # and on the view
    jitter: float = 0.010
    swaps: float = 0.3  # share of clips with runs of left-right swaps
    hidden_arm: float = 0.4  # share of side views whose far arm is drawn onto the near one
    far_arm: float = 0.03  # how far off its guess at that arm can be
    faceless: float = 0.15  # share of estimators that give no face
    part_face: float = 0.0  # and that give part of one
    missing: float = 0.08  # share of clips that lose the face or an arm for a while

    # What else differs between estimators, as noise on a clip's statistics, in standard deviations over all clips.
    blur: float = 0.2


# People who differ more than real ones do cover more of what real cameras and estimators show.
TRAINING_RECIPE = Recipe(
    variety=1.7,
    drift=0.3,
    pace=0.05,
    busy=0.28,
    figure=0.012,
    convention=0.01,
    view_bias=0.003,
    jitter=0.008,
    swaps=0.4,
    far_arm=0.06,
    short=0.3,
    faceless=0.12,
    part_face=0.18,
)

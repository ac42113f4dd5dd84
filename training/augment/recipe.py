"""How much of everything the training clips vary."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    # Shares of a batch's people. Without recorded walks, all are simulated.
    simulated: float = 0.5
    retargeted: float = 0.08  # the rest are recorded walkers with their own proportions

    # Between the walks of one person.
    drift: float = 0.25  # of the spread between people
    pace: float = 0.035
    hurry: float = 0.25  # share of walks in a hurry or strolling
    carry: float = 0.15  # share of walks with a bag or phone in one hand
    treadmill: float = 0.1  # share of walks that stay in one place in the picture
    short: float = 0.2  # share of walks shorter than a window

    # The pose estimator, in metres on the body.
    convention: float = 0.008  # where it puts each joint, the same in all clips of a person
    clothes: float = 0.004  # how that changes from clip to clip
    view_bias: float = 0.004  # and with the view
    jitter: float = 0.011
    swaps: float = 0.4  # share of clips with runs of left-right swaps
    hidden_arm: float = 0.4  # share of side views whose far arm is drawn onto the near one
    far_arm: float = 0.03  # how far off its guess at that arm can be

    # What else differs between estimators, as noise on a clip's statistics, in standard deviations over all clips.
    blur: float = 0.25

"""Fit the scoring model's prior to sites whose walks are named, by trying small galleries on them."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gait_sdk.errors import InputError
from gait_sdk.matching.scoring.calibration import Calibration
from gait_sdk.matching.scoring.cohort import Cohort, repeatability
from gait_sdk.matching.scoring.impostors import Sensitivity
from gait_sdk.matching.scoring.plda import Comparison, Plda
from gait_sdk.matching.site.floor import Floors, learn_floors
from gait_sdk.matching.walks import Groups, Walks, at_most

FEWEST_PEOPLE = 5
ENROLLED, GALLERIES, PROBES = 8, 16, 40  # of each trial gallery, at each site, and of each gallery
_PRIOR_PEOPLE = 10  # what a model's calibration counts as beside a site's
_HARD = 0.9  # the quantile of sites
_MAD = 1.483  # a normal law's spread over its median deviation


@dataclass(frozen=True)
class NamedSite:
    walks: Walks
    sensitivity: Sensitivity
    days: np.ndarray | None = None  # of each walk, from 0, where they are known


def fit_model(sites: Sequence[NamedSite]) -> Calibration:
    """For sites that nobody has seen. The variances come from those of `sites` whose days are known."""
    dated = [(site, site.days) for site in sites if site.days is not None]
    model = Calibration()
    for _ in range(2):  # the numbers depend a little on each other
        person, lasting, camera = np.mean([_variances(site, days, model) for site, days in dated], 0).tolist()
        lasting, (day, walk) = (
            min(max(lasting, 0.05), 0.95),
            np.median([_body_spreads(*each, model) for each in dated], 0).T.tolist(),
        )
        model = replace(model, walk=1 - lasting, day=lasting - min(max(person, 0.02), lasting), camera=camera)
        model = _fit_strangers(sites, replace(model, body_day=tuple(day), body_walk=tuple(walk)))
    # A network tells the people of its own simulator further apart than real ones, so these two may only get stricter.
    usual = Calibration()
    model = replace(
        model, impostors=min(model.impostors, usual.impostors), spread_alone=max(model.spread_alone, usual.spread_alone)
    )
    gains = [_gain(_later_days(*site, model)) for site in dated]
    model = replace(model, gain=model.gain * max(float(np.quantile(gains, 1 - _HARD)), 0.1))
    return replace(model, slope=_fit_slope([trial for site in dated for trial in _later_days(*site, model)]))


def fit_site(site: NamedSite, model: Calibration) -> Calibration:
    """The model's calibration, moved towards the site's by as much as its number of people warrants."""
    people = len(set(site.walks.names))
    if people < FEWEST_PEOPLE:
        raise InputError(f"calibrating takes usable walks of {FEWEST_PEOPLE} people or more, not of {people}")
    measured, weight = _fit_strangers([site], model), people / (people + _PRIOR_PEOPLE)
    moved = {
        name: getattr(model, name) ** (1 - weight) * getattr(measured, name) ** weight
        for name in ("spread", "spread_alone", "impostors")
    }
    return replace(model, **moved)


def claim_scores(site: NamedSite, model: Calibration) -> tuple[np.ndarray, np.ndarray]:
    """Of true claims and of false ones. Every second walk of each person is enrolled, and the rest ask."""
    enrolled = np.zeros(len(site.walks), bool)
    enrolled[np.concatenate([rows[::2] for rows in Groups(site.walks.names).rows()])] = True
    trials = list(_ask(site, at_most(np.flatnonzero(enrolled), 1024), np.flatnonzero(~enrolled)[:, None], model))
    scores = np.array([compared.ratios(model.slope)[0] for compared, _ in trials])
    own = np.array([own for _, own in trials], bool)
    return scores[own], scores[~own]


def _ask(
    site: NamedSite, enrolled: np.ndarray, probes: Sequence[np.ndarray] | np.ndarray, model: Calibration
) -> Iterator[tuple[Comparison, np.ndarray]]:
    """Each probe's comparison with a gallery of these rows, and which of its people the probe is."""
    plda = Plda(site.walks.take(enrolled), model, site.sensitivity, held_out=1)
    names = np.array(plda.templates.people.labels)
    for rows in probes:
        yield plda.compare_own(site.walks.take(rows), model), names == site.walks.names[rows[0]]


def _strangers(site: NamedSite, count: int, model: Calibration) -> np.ndarray:
    """Strangers' deviates, in galleries of up to `count` people with one walk each.

    They come from the gallery's own camera, where there are enough people: that is the hardest case.
    """
    random, walks, excess = np.random.default_rng(0), site.walks, [np.empty(0)]
    person, camera = Groups(walks.names).of_row, Groups(walks.cameras).of_row
    for _ in range(GALLERIES * ENROLLED // count):
        here = camera == random.choice(camera)
        rows = random.permutation(np.flatnonzero(here if len(set(person[here])) >= FEWEST_PEOPLE else person >= 0))
        firsts = rows[Groups(person[rows]).first]
        enrolled = firsts[: min(count, len(firsts) - 1)]
        rows = rows[~np.isin(person[rows], person[enrolled])][: PROBES * count // ENROLLED]
        excess += [each.deviates for each, _ in _ask(site, enrolled, rows[:, None], model)]
    return np.concatenate(excess)


def _fit_strangers(sites: Sequence[NamedSite], model: Calibration) -> Calibration:
    """A gallery that has little to go by must be safe at nearly any site, so the hard sites set these."""
    spreads = [math.sqrt(2 * np.square(_strangers(site, ENROLLED, model).clip(0)).mean()) for site in sites]
    middle, high = model.spread_alone * np.transpose(
        [np.quantile(_strangers(site, 1, model), [0.5, 0.99]) for site in sites]
    )
    return replace(
        model,
        spread=model.spread * float(np.quantile(spreads, _HARD)) + 1e-3,
        spread_alone=float(np.mean(high - middle)) / 2.33 + 1e-3,
        impostors=model.impostors * math.exp(-2 * np.quantile(middle, _HARD)),  # z is −½ ln distance, plus a constant
    )


def _first_day(site: NamedSite, days: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows of a gallery, and everyone's number."""
    person = Groups(site.walks.names).of_row
    return np.flatnonzero((person < ENROLLED) & (days == 0)), person


def _variances(site: NamedSite, days: np.ndarray, model: Calibration) -> tuple[float, float, float]:
    """What lasts from day to day, what lasts a day, and what a camera adds. People outside the gallery show them."""
    (enrolled, person), walks = _first_day(site, days), site.walks
    vectors = Plda(walks.take(enrolled), model, site.sensitivity).whitening.apply(walks)
    cameras, others = Groups(walks.cameras), range(ENROLLED, person.max() + 1)
    across = [repeatability(vectors[person == each], days[person == each]) for each in others]
    within = [
        repeatability(vectors[rows], cameras.of_row[rows])
        for rows in ((person == each) & (days == 0) for each in others)
    ]
    camera = cameras.mean(walks.vectors).var(0, ddof=1).sum() / cameras.deviations(walks.vectors).var(0).sum()
    return float(np.mean(across)), float(np.mean(within)), float(camera)


def _body_spreads(site: NamedSite, days: np.ndarray, model: Calibration) -> list[tuple[float, float]]:
    """For each cue: between one person's days, and between the walks of one day."""
    walks, spreads = site.walks, []
    floors = Floors(learn_floors(walks, np.ones(len(walks), bool), model.body_walk), walks, model.body_walk)
    for values, precision, _ in floors.read(walks):
        known = np.flatnonzero(precision)
        visits = Groups((walks.names[row], days[row]) for row in known.tolist())
        walk = _spread(values[known], visits)
        day = _spread(visits.mean(values[known]), Groups(name for name, _ in visits.labels))
        spreads.append((math.sqrt(max(day**2 - walk**2 / visits.counts.mean(), 0)), walk))
    return spreads


def _spread(values: np.ndarray, groups: Groups) -> float:
    return _MAD * float(np.median(np.abs(groups.deviations(values)))) / math.sqrt(1 - len(groups) / len(values))


def _later_days(site: NamedSite, days: np.ndarray, model: Calibration) -> Iterator[tuple[Comparison, np.ndarray]]:
    enrolled, later = _first_day(site, days)[0], at_most(np.flatnonzero(days > 0), 5 * PROBES)
    return _ask(site, enrolled, later[:, None], Cohort(site.walks.take(enrolled), model, site.sensitivity).model)


def _gain(trials: Iterable[tuple[Comparison, np.ndarray]]) -> float:
    """Enrolled people's cosines, over those expected."""
    observed, expected = np.tanh(np.hstack([(each.observed[own], each.genuine[own]) for each, own in trials])).sum(1)
    return observed / expected


def _fit_slope(trials: Sequence[tuple[Comparison, np.ndarray]]) -> float:
    """The one with the least Cllr."""
    scores = np.concatenate([compared.ratios(1.0)[0] for compared, _ in trials])
    own, slopes = np.concatenate([own for _, own in trials]), np.linspace(0.1, 1, 19)[:, None]
    costs = np.logaddexp(0, -slopes * scores[own]).mean(1) + np.logaddexp(0, slopes * scores[~own]).mean(1)
    return float(slopes[costs.argmin(), 0])

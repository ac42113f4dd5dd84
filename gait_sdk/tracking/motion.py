"""Where a person is expected next: a constant-velocity Kalman filter.

It runs on plain floats, because a frame holds too few people to pay for NumPy's overhead on each call.
"""

from math import exp, log, log1p, sqrt

from gait_sdk.tracking.bodies import Body

# Lengths are in body heights, so that nothing depends on the picture's size. People walk at about 0.8 a second.
_FIRST_SPEED = 0.8  # spread of a new track's unknown velocity
_AGILITY = 0.12  # variance that velocity gains in a second
_GATE = 6.0  # standard deviations: estimators' errors have heavy tails
_MAX_REACH = 1.0  # however long someone was hidden, they return this close to where they were heading
_OVERLAP, _OVERLAP_GROWTH = 0.1, 0.1  # the second for each second unseen
_HYSTERESIS = 1.5
_SAME_SIZE = 0.4  # log ratio: `misfit` refuses about as much
_TAILS = 6.0  # degrees of freedom of the Student's t that scores an error


class Motion:
    __slots__ = ("_pp", "_pv", "_vv", "height", "noise", "time", "vx", "vy", "x", "y")

    def __init__(self, time: float, body: Body) -> None:
        self.time = time
        self.x, self.y, self.height, self.noise = body
        self.vx = self.vy = 0.0  # pixels a second
        # Covariance of position and velocity, the same for both axes.
        self._pp, self._pv, self._vv = body.noise**2, 0.0, _FIRST_SPEED**2

    def _variance(self, dt: float) -> float:
        return self._pp + dt * (2 * self._pv + dt * (self._vv + dt * _AGILITY / 3))

    def expected(self, time: float) -> complex:
        return complex(self.x + self.vx * (time - self.time), self.y + self.vy * (time - self.time))

    def overlaps(self, time: float, body: Body, already: bool) -> bool:
        """Whether `body` is so much like this person in place and size that one figure could stand for both."""
        reach = (
            (_OVERLAP + _OVERLAP_GROWTH * min(time - self.time, 1.0)) * (_HYSTERESIS if already else 1) * self.height
        )
        near = abs(self.expected(time) - complex(body.x, body.y)) < reach
        return near and abs(log(body.height / self.height)) < _SAME_SIZE

    def misfit(self, time: float, body: Body) -> tuple[float, float] | None:
        """How unlikely `body` is to be this person (−2 log likelihood), and its error in standard deviations.

        None if it cannot be them.
        """
        dt = time - self.time
        x, y, height, noise = body
        dx, dy = x - self.x - self.vx * dt, y - self.y - self.vy * dt
        distance = (dx * dx + dy * dy) / (self.height * self.height)
        if distance > _MAX_REACH**2:
            return None
        variance = self._variance(dt) + noise * noise
        growth = log(height / self.height) / (0.02 + 1.2 * (noise + self.noise) + 0.1 * min(dt, 1.0))
        error = distance / variance + growth * growth
        if error > _GATE**2:
            return None
        return (_TAILS + 3) * log1p(error / _TAILS) + 2 * log(variance), sqrt(error)

    def reach(self) -> float:
        """Pixels from the expected place beyond which `misfit` is None."""
        return _MAX_REACH * self.height

    def observe(self, time: float, body: Body) -> None:
        dt = time - self.time
        x, y, height, noise = body
        pp, pv, vv = self._variance(dt), self._pv + dt * (self._vv + dt * _AGILITY / 2), self._vv + dt * _AGILITY
        total = pp + noise * noise
        gain, speed_gain = pp / total, pv / total
        dx, dy = x - self.x - self.vx * dt, y - self.y - self.vy * dt
        self.x, self.y = x - (1 - gain) * dx, y - (1 - gain) * dy
        self.vx += speed_gain * dx
        self.vy += speed_gain * dy
        self._pp, self._pv, self._vv = pp * (1 - gain), pv * (1 - gain), vv - speed_gain * pv
        share = max(gain, 1 - exp(-10 * dt))
        self.height += share * (height - self.height)
        self.noise += share * (noise - self.noise)
        self.time = time

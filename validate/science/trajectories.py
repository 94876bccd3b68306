"""The exact solution of DCMIP 2012 test 1-1, by following the air.

The test's norms compare the end with the start, but its flow does not quite bring the air back: the
horizontal swirl reverses about half time, and the vertical motion does not.
"""

import numpy as np

from .model import DAY, Array

PERIOD = 12 * DAY
P0 = 1e5
SCALE_HEIGHT = 300 * 287 / 9.80616
TOP = P0 * np.exp(-12000 / SCALE_HEIGHT)
TAPER = 0.2 * TOP
OMEGA = 23000 * np.pi / PERIOD
STEPS = 144


def motion(place: Array, time: float) -> Array:
    """The rates of longitude, latitude and pressure."""
    lon, lat, pressure = place
    turn = 2 * np.pi * time / PERIOD
    sin_lon, cos_lon, cos_lat = np.sin(lon - turn), np.cos(lon - turn), np.cos(lat)
    ground, top = np.exp((pressure - P0) / TAPER), np.exp((TOP - pressure) / TAPER)
    swirl, overturning = 20 / PERIOD * np.cos(turn / 2), OMEGA * np.cos(turn) * cos_lat
    return np.array(
        [
            2 * np.pi / PERIOD
            + swirl * sin_lon**2 * np.sin(lat)
            + overturning / TAPER * cos_lon * (top - ground),
            swirl * sin_lon * cos_lon * cos_lat,
            overturning * sin_lon * (1 + np.exp((TOP - P0) / TAPER) - ground - top),
        ]
    )


def bells(place: Array) -> Array:
    lon, lat, pressure = place
    above = ((SCALE_HEIGHT * np.log(P0 / pressure) - 5000) / 1000) ** 2
    across = [(2 * np.arccos(np.cos(lat) * np.cos(lon - sixths * np.pi / 6))) ** 2 for sixths in (5, 7)]
    return np.asarray(1 + np.cos(np.pi * np.minimum(1, np.array(across) + above)).mean(axis=0))


def followed(place: Array, start: float, end: float, steps: int = STEPS) -> Array:
    """`place` holds longitudes and latitudes in radians, and pressures."""
    step = (end - start) / steps
    for time in start + step * np.arange(steps):
        a = motion(place, time)
        b = motion(place + step / 2 * a, time + step / 2)
        c = motion(place + step / 2 * b, time + step / 2)
        place = place + step / 6 * (a + 2 * b + 2 * c + motion(place + step * c, time + step))
    return place


def bells_at_the_end(place: Array) -> Array:
    return bells(followed(place, PERIOD, 0))

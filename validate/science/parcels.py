"""Parcels' paths against exact ones, and the potential temperature along them."""

from collections.abc import Callable

import numpy as np
from matplotlib.figure import Figure

from . import trajectories
from .check import Check, Data, Finding, orders
from .model import DAY, TENSOR_VISCOSITY, Array, Keys, Model, Run, cubed_sphere

RADIUS = 6.376e6
DCMIP_RADIUS = 6.37122e6
PARCELS: Keys = {"parcel_count": 2000, "parcel_frequency": 10**9}
# Once round the globe in 12 days, straight over both poles.
SPIN = 2 * np.pi / (12 * DAY)
ROTATION: Keys = {
    "test_case": "custom",
    "prescribed_wind": 1,
    "nlev": 2,
    "nu_top": 0,
    "initial_u": f"{SPIN}*radius*sin(lat)*cos(lon)",
    "initial_v": f"-{SPIN}*radius*sin(lon)",
}
DCMIP: Keys = {"prescribed_wind": 1, "vanalytic": 1, "rsplit": 0, "nu": 0, "rearth": DCMIP_RADIUS}


def places(run: Run, record: int) -> Array:
    """Longitudes and latitudes in radians, and pressures."""
    lon, lat, pressure = (run.parcels(name)[record] for name in ("lon", "lat", "p"))
    return np.array([np.radians(lon), np.radians(lat), pressure])


def unit_vectors(place: Array) -> Array:
    lon, lat, _ = place
    return np.array([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])


def errors(run: Run, exact: Callable[[Array], Array]) -> list[float]:
    """The RMS distance in km, and that in hPa, of the last record from where the first should lead."""
    found, expected = places(run, -1), exact(places(run, 0))
    chords = np.linalg.norm(unit_vectors(found) - unit_vectors(expected), axis=0)
    return [
        float(np.sqrt(np.mean(error**2))) for error in (chords * RADIUS / 1e3, (found - expected)[2] / 100)
    ]


def rotated(place: Array, days: float) -> Array:
    (x, y, z), angle = unit_vectors(place), SPIN * days * DAY
    y, z = y * np.cos(angle) + z * np.sin(angle), z * np.cos(angle) - y * np.sin(angle)
    return np.array([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y)), place[2]])


def along_jets(place: Array, days: float) -> Array:
    """Jablonowski and Williamson's (2006) steady wind."""
    lon, lat, pressure = place
    wind = 35 * np.cos((pressure / 1e5 - 0.252) * np.pi / 2) ** 1.5 * np.sin(2 * lat) ** 2
    return np.array([lon + wind * days * DAY / (RADIUS * np.cos(lat)), lat, pressure])


def after_hadley(place: Array) -> Array:
    """The cells reverse, while a steady wind of 40 cos(lat) m/s blows for a day."""
    return np.asarray(place + [[40 * DAY / DCMIP_RADIUS], [0], [0]])


def measure_paths(model: Model, full: bool) -> Data:
    sizes = [8, 16, 32] if full else [4, 8, 16]
    jets = sizes if full else sizes[:2]

    def series(name: str, keys: dict[int, Keys], days: int, exact: Callable[[Array], Array]) -> Array:
        runs = {
            f"parcels-{name}-{size}": {
                **own,
                **PARCELS,
                "ndays": days,
                "parcel_frequency": round(days * DAY / float(str(own["tstep"]))),
            }
            for size, own in keys.items()
        }
        found = [errors(run, exact) for run in model.run_all(runs)]
        return np.column_stack([list(keys), found])

    def refined(case: str, ne: int, step_times_ne: int) -> Keys:
        # Test 1-1 has its fastest wind within 50 hPa of the ground, which takes many levels to resolve.
        return {**DCMIP, "test_case": case, "ne": ne, "nlev": 16 * ne, "tstep": step_times_ne / ne}

    return {
        "rotation_by_steps": series(
            "step",
            {steps: {**ROTATION, "ne": 16, "tstep": DAY / steps} for steps in (12, 24, 48)},
            12,
            lambda place: rotated(place, 12),
        ),
        "rotation_by_ne": series(
            "mesh",
            {ne: {**ROTATION, "ne": ne, "tstep": 20} for ne in (2, 4, 8)},
            1,
            lambda place: rotated(place, 1),
        ),
        "jets": series(
            "jets",
            {
                ne: {"test_case": "jw_baroclinic", "nlev": 4 * ne, **cubed_sphere(ne), **TENSOR_VISCOSITY}
                for ne in jets
            },
            2,
            lambda place: along_jets(place, 2),
        ),
        "deformation": series(
            "deformation",
            {ne: refined("dcmip2012_test1_1", ne, 14400) for ne in sizes},
            12,
            lambda place: trajectories.followed(place, 0, 12 * DAY, 2000),
        ),
        "hadley": series(
            "hadley", {ne: refined("dcmip2012_test1_2", ne, 4800) for ne in sizes}, 1, after_hadley
        ),
    }


# Each series' title, the least order from its last refinement, and whether its parcels leave their levels.
SERIES = {
    "rotation_by_steps": ("rotation, by steps a day", 1.9, False),
    "rotation_by_ne": ("rotation, by ne", 3.5, False),
    "jets": ("steady jets", 1.8, False),
    "deformation": ("DCMIP 1-1", 1.8, True),
    "hadley": ("DCMIP 1-2, back at the start", 1.8, True),
}


def judge_paths(data: Data, _: bool) -> list[Finding]:
    return [
        Finding(
            f"{title}: order of the {way} error",
            orders(data[name][:, 0], data[name][:, column])[-1],
            least=least,
        )
        for name, (title, least, climbs) in SERIES.items()
        for column, way in [(1, "horizontal"), (2, "vertical")][: 1 + climbs]
    ]


def draw_paths(data: Data, figure: Figure) -> None:
    across, up = figure.subplots(1, 2)
    for name, (title, _, climbs) in SERIES.items():
        (line,) = across.loglog(data[name][:, 0], data[name][:, 1], "o-", label=title)
        if climbs:
            up.loglog(data[name][:, 0], data[name][:, 2], "o-", color=line.get_color())
    across.set(title="RMS horizontal error", xlabel="ne, or steps a day", ylabel="km")
    up.set(title="RMS vertical error", xlabel="ne", ylabel="hPa")
    figure.legend(loc="outside right upper")


def measure_theta(model: Model, full: bool) -> Data:
    """From day 5 to day 8 of the dry wave, which grows but has not broken, below 200 hPa."""
    sizes, data = [8, 16, 30] if full else [4, 8], {}
    for name, rsplit in (("floating", 2), ("eulerian", 0)):
        keys = {
            f"parcels-theta-{name}-ne{ne}": {
                "test_case": "jw_baroclinic",
                "u_perturb": 1,
                "ndays": 8,
                "nlev": 2 * ne + 4,
                "rsplit": rsplit,
                "parcel_count": 20000,
                "parcel_frequency": round(DAY / float(str(cubed_sphere(ne)["tstep"]))),
                "parcel_varnames": "Th",
                **cubed_sphere(ne),
                **TENSOR_VISCOSITY,
            }
            for ne in sizes
        }
        data[name] = np.array([changes(run) for run in model.run_all(keys)])
    return {"ne": np.array(sizes), **data}


def changes(run: Run) -> list[float]:
    """The RMS change of θ in K, of all parcels and of the steepest hundredth; and how many hPa those go."""
    theta, pressure = (run.parcels(name)[[5, 8]] for name in ("Th", "p"))
    warming, descent = (np.diff(values, axis=0)[0, pressure[0] > 2e4] for values in (theta, pressure / 100))
    is_steep = abs(descent) > np.quantile(abs(descent), 0.99)
    return [float(np.sqrt(np.mean(values**2))) for values in (warming, warming[is_steep], descent[is_steep])]


def judge_theta(data: Data, full: bool) -> list[Finding]:
    findings = []
    for name in ("floating", "eulerian"):
        of_all, of_steep, descent = data[name].T
        findings += [
            Finding(f"{name} levels: RMS change of θ in 3 days, K", of_all[-1], most=0.05 if full else 0.3),
            Finding(
                f"{name} levels: its share of that on the mesh before", of_all[-1] / of_all[-2], most=0.6
            ),
        ]
        # The wave's θ rises by about 0.05 K for each hPa upward, as a level parcel would show.
        if full:
            findings.append(
                Finding(
                    f"{name} levels: of the steepest, K for each hPa", of_steep[-1] / descent[-1], most=0.005
                )
            )
    return findings


PATHS = Check(
    "Parcels against exact paths, with the order of convergence", measure_paths, judge_paths, draw_paths
)
THETA = Check("Potential temperature along parcels' paths in the dry wave", measure_theta, judge_theta)

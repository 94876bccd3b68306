"""Held and Suarez's (1994) climate: the zonal-mean jets and their eddies, after a spin-up."""

from concurrent.futures import Future

import numpy as np
from matplotlib.figure import Figure

from .check import Check, Data, Finding
from .model import TENSOR_VISCOSITY, Array, Keys, Model, Run, cubed_sphere

# Near a pole a wind is remapped as a vector, so the products are held against formulas of the wind too.
PRODUCTS = {"UV": ("Uw", "Vw"), "VT": ("Vw", "T"), "TT": ("T", "T"), "UU": ("Uw", "Uw"), "VV": ("Vw", "Vw")}

# Those of configs/held-suarez-ne30.nl.
LONG_STEPS: Keys = {"leapfrog_substeps": 10, "tstep": 900, "nu": 1.6e-8}


def sizes(full: bool) -> tuple[int, int, int, int]:
    """ne, the levels, and the days of a stretch and of the run. The first stretch is the spin-up."""
    return (30, 30, 200, 1200) if full else (7, 12, 120, 240)


def start(model: Model, full: bool) -> Future[Run]:
    ne, levels, stretch, days = sizes(full)
    keys = {
        "test_case": "held_suarez0",
        "nlev": levels,
        "ndays": days,
        "ne": ne,
        **TENSOR_VISCOSITY,
        **(LONG_STEPS if full else cubed_sphere(ne)),
        "nu_top": 2.5e5,
        "hypervis_subcycle_tom": 1,
        "perturbation": 0.01,
        "define": ",".join(["Uw=u", "Vw=v", *(f"{name}={a}*{b}" for name, (a, b) in PRODUCTS.items())]),
        "output_varnames1": ",".join(["u", "Uw", "Vw", "T", *PRODUCTS]),
        "output_varnames2": "v",
        "output_timeunits": "1,1",
        "output_frequency": f"{stretch},10",
        "output_start_time": f"{stretch},{stretch}",
        "output_mean": ".true.,.false.",
        "output_grid": "zonal,latlon",
        "output_vertical": "model,pressure",
        "output_levels2": 250,
        "interp_nlon": 128,
        "interp_nlat": 90,
        "interp_gridtype": 3,
    }
    return model.start("held-suarez", keys)


def stretches(run: Run) -> Data:
    """Zonal means on model levels for each stretch. Eddies are departures from those."""
    eddies = {name: run.history(name) - run.history(a) * run.history(b) for name, (a, b) in PRODUCTS.items()}
    return {
        "u": run.history("u"),
        "T": run.history("T"),
        "momentum_flux": eddies["UV"],
        "heat_flux": eddies["VT"],
        "T_variance": eddies["TT"],
        "kinetic_energy": (eddies["UU"] + eddies["VV"]) / 2,
    }


def measure(model: Model, full: bool) -> Data:
    (ne, _, stretch, days), run = sizes(full), start(model, full).result()
    return {
        "ne": np.array(ne),
        "days": np.array([stretch, days]),
        "lat": run.history("lat"),
        "hpa": 1000 * (run.history("hyam") + run.history("hybm")),
        **{name: means.mean(axis=0) for name, means in stretches(run).items()},
        "v_spectrum": (abs(np.fft.rfft(run.history("v", 2))) ** 2).sum(axis=(0, 1, 2))[1:],
    }


def peak(data: Data, field: Array, side: int) -> tuple[float, float, float]:
    """The greatest value in a hemisphere, with its latitude and pressure."""
    masked = np.where(side * data["lat"] > 0, field, np.nan)
    level, row = np.unravel_index(np.nanargmax(masked), field.shape)
    return field[level, row], abs(data["lat"][row]), data["hpa"][level]


def judge(data: Data, full: bool) -> list[Finding]:
    # For each peak: its size, latitude and pressure. The coarse mesh has weaker eddies, nearer the equator.
    bounds = {
        "u": ("jet, m/s", [(27, 34), (40, 50), (200, 300)], [(22, 40), (30, 55), (150, 350)]),
        "momentum_flux": (
            "poleward eddy flux of momentum, m2/s2",
            [(55, 90), (28, 42), (175, 300)],
            [(30, 100), (20, 45), (150, 350)],
        ),
        "heat_flux": (
            "poleward eddy flux of heat, K m/s",
            [(16, 26), (32, 48), (750, 1000)],
            [(8, 30), (25, 55), (600, 1000)],
        ),
        "T_variance": (
            "eddy variance of temperature, K2",
            [(32, 52), (35, 52), (700, 1000)],
            [(15, 60), (25, 60), (600, 1000)],
        ),
        "kinetic_energy": (
            "eddy kinetic energy, m2/s2",
            [(300, 520), (35, 55), (200, 350)],
            [(100, 520), (25, 60), (150, 400)],
        ),
    }
    findings = []
    for field, (title, fine, coarse) in bounds.items():
        for hemisphere, side in (("northern", 1), ("southern", -1)):
            found = peak(data, data[field] * (side if field.endswith("flux") else 1), side)
            names = (f"{hemisphere} {title}", "its latitude, degrees", "its pressure, hPa")
            limits = fine if full else coarse
            findings += [Finding(*row[:2], *row[2]) for row in zip(names, found, limits, strict=True)]
    spectrum = data["v_spectrum"]
    return [
        *findings,
        Finding("westerlies at the lowest level, m/s", data["u"][-1].max(), *((6, 10) if full else (6, 12))),
        Finding("tropical wind there, m/s", data["u"][-1, abs(data["lat"]) < 20].mean(), most=-1),
        Finding(
            "share of v's variance in wavenumbers 4, 8, ...", spectrum[3::4].sum() / spectrum.sum(), most=0.35
        ),
    ]


def draw(data: Data, figure: Figure) -> None:
    figure.set_figheight(1.8 * figure.get_figheight())
    figure.suptitle(
        f"Held-Suarez, ne = {data['ne']}: zonal means over days {data['days'][0]} to {data['days'][1]}"
    )
    panels = [
        ("u", "wind, m/s", np.arange(-36, 37, 4), "RdBu_r"),
        ("T", "temperature, K", np.arange(180, 311, 10), "viridis"),
        ("momentum_flux", "u'v', m²/s²", np.arange(-90, 91, 12), "RdBu_r"),
        ("heat_flux", "v'T', K m/s", np.arange(-27, 28, 6), "RdBu_r"),
        ("kinetic_energy", "eddy kinetic energy, m²/s²", np.arange(0, 501, 50), "viridis"),
        ("T_variance", "T'², K²", np.arange(0, 51, 5), "viridis"),
    ]
    for axes, (name, title, levels, colours) in zip(figure.subplots(3, 2).flat, panels, strict=True):
        field = (data["lat"], data["hpa"], data[name], levels)
        figure.colorbar(axes.contourf(*field, cmap=colours, extend="both"), label=title)
        axes.contour(*field, colors="k", linewidths=0.4)
        axes.set(xlabel="latitude", ylabel="hPa", xticks=range(-90, 91, 45), ylim=(1000, 0))


HELD_SUAREZ = Check("the jets and eddies of the Held-Suarez climate", measure, judge, draw)

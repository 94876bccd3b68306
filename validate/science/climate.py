"""Held and Suarez's (1994) climate: the zonal-mean jets after 200 days of spin-up."""

import numpy as np
from matplotlib.figure import Figure

from .check import Check, Data, Finding
from .model import TENSOR_VISCOSITY, Model, cubed_sphere, daily

LEVELS_HPA = [25, 50, 100, 150, 175, 200, 225, 250, 275, 300, 350, 400, 500, 600, 700, 800, 850, 900]


def measure(model: Model, full: bool) -> Data:
    """The climate is the mean of daily records. A time mean samples every cycle, which costs a GPU
    more than the model does, so it covers only the last days, to show that daily records suffice."""
    ne, levels, spin_up, days, last_days = (22, 20, 200, 1200, 10) if full else (7, 12, 120, 240, 10)
    pressures = ",".join(map(str, LEVELS_HPA))
    keys = {
        "test_case": "held_suarez0",
        "nlev": levels,
        "ndays": days,
        **cubed_sphere(ne),
        **TENSOR_VISCOSITY,
        "nu_top": 2.5e5,
        "hypervis_subcycle_tom": 1,
        **daily("u", "T"),
        "output_varnames2": "u",
        "output_timeunits": "1,1",
        "output_frequency": f"1,{last_days}",
        "output_start_time": f"{spin_up + 1},{days - last_days}",
        "output_mean": ".false.,.true.",
        "output_float32": ".true.,.true.",
        "output_vertical": "pressure,pressure",
        "output_levels1": pressures,
        "output_levels2": pressures,
        "interp_nlon": 32,
        "interp_nlat": 90,
        "interp_gridtype": 3,
    }
    run = model.start("held-suarez", keys).result()
    wind, temperature = (np.nanmean(run.history(name), axis=-1) for name in ("u", "T"))
    return {
        "ne": np.array(ne),
        "days": np.array([spin_up, days]),
        "lat": run.history("lat"),
        "hpa": run.history("plev") / 100,
        "u": wind.mean(axis=0),
        "T": temperature.mean(axis=0),
        "u_by_halves": np.array([half.mean(axis=0) for half in np.array_split(wind, 2)]),
        "u_last_days": np.array(
            [wind[-last_days:].mean(axis=0), np.nanmean(run.history("u", 2)[-1], axis=-1)]
        ),
        "mass_drift": np.array(run.report["mass_drift"]),
    }


def judge(data: Data, full: bool) -> list[Finding]:
    speeds, latitudes, pressures = (
        ((27, 34), (40, 50), (200, 300)) if full else ((22, 40), (30, 55), (150, 350))
    )
    findings = []
    for name, side in (("northern", data["lat"] > 0), ("southern", data["lat"] < 0)):
        wind = data["u"][:, side]
        level, row = np.unravel_index(np.argmax(wind), wind.shape)
        findings += [
            Finding(f"{name} jet, m/s", wind[level, row], *speeds),
            Finding("its latitude, degrees", abs(data["lat"][side][row]), *latitudes),
            Finding("its pressure, hPa", data["hpa"][level], *pressures),
        ]
    sampled, averaged = data["u_last_days"]
    return [
        *findings,
        Finding("tropical wind at 900 hPa, m/s", data["u"][-1, abs(data["lat"]) < 20].mean(), most=-1),
        Finding(
            "daily records less the time mean over the last days, m/s",
            np.nanmax(abs(sampled - averaged)),
            most=1.5,
        ),
    ]


def draw(data: Data, figure: Figure) -> None:
    figure.suptitle(
        f"Held-Suarez, ne = {data['ne']}: zonal means over days {data['days'][0]} to {data['days'][1]}"
    )
    panels = [
        ("u", "wind, m/s", np.arange(-36, 37, 4), "RdBu_r"),
        ("T", "temperature, K", np.arange(180, 311, 10), "viridis"),
    ]
    for axes, (name, title, levels, colours) in zip(figure.subplots(1, 2), panels, strict=True):
        field = (data["lat"], data["hpa"], data[name], levels)
        figure.colorbar(axes.contourf(*field, cmap=colours, extend="both"), label=title)
        axes.contour(*field, colors="k", linewidths=0.4)
        axes.set(xlabel="latitude", ylabel="hPa", xticks=range(-90, 91, 45), ylim=(900, 25))


HELD_SUAREZ = Check("the jets of the Held-Suarez climate", measure, judge, draw)

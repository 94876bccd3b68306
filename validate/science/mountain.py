"""DCMIP 2012 test 2-0: air at rest over a rippled mountain, where any wind is error."""

import numpy as np
from matplotlib.figure import Figure

from .check import Check, Data, Finding
from .model import TENSOR_VISCOSITY, Keys, Model, Run, cubed_sphere

# E3SM's remedies for steep ground: a reference state in the pressure gradient and in the viscosity.
REMEDIES: Keys = {"pgrad_correction": 1, "hv_ref_profiles": 2}


def fastest_wind(run: Run) -> list[float]:
    """The largest wind component at each printed time."""
    rows = np.array([run.diagnostics("u (m/s)"), run.diagnostics("v (m/s)")])
    return list(abs(rows[:, :, [0, 2]]).max(axis=(0, 2)))


def measure(model: Model, full: bool) -> Data:
    """The quick tier's ridges are four times as wide as the test's, for its coarse mesh."""
    ne, levels, ridges = (30, 30, {}) if full else (8, 15, {"dcmip2_0_zetam": np.pi / 4})
    keys = {
        "test_case": "dcmip2012_test2_0",
        "omega": 0,
        "ndays": 6,
        "nlev": levels,
        "statefreq": 72 if full else 18,
        **ridges,
        **cubed_sphere(ne),
        **TENSOR_VISCOSITY,
    }
    runs = model.run_all({"mountain": {**keys, **REMEDIES}, "mountain-plain": keys})
    return {
        "ne": np.array(ne),
        "days": runs[0].printed_days(),
        "wind": np.array([fastest_wind(run) for run in runs]),
    }


def judge(data: Data, full: bool) -> list[Finding]:
    corrected, plain = data["wind"].max(axis=1)
    return [
        Finding("largest spurious wind in 6 days, m/s", corrected, most=0.5),
        Finding("its share of that without a reference state", corrected / plain, most=0.5),
    ]


def draw(data: Data, figure: Figure) -> None:
    axes = figure.subplots()
    for wind, label in zip(
        data["wind"], ("pgrad_correction = 1, hv_ref_profiles = 2", "neither"), strict=True
    ):
        axes.semilogy(data["days"][1:], wind[1:], label=label)
    axes.set(
        title=f"Rest over a mountain, ne = {data['ne']}: the largest wind component",
        xlabel="day",
        ylabel="m/s",
    )
    axes.legend()


REST = Check("DCMIP 2012 test 2-0: spurious wind over a mountain", measure, judge, draw)

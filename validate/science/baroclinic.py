"""Jablonowski and Williamson's (2006) steady jets, and the wave that a small bump starts in them."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .check import Check, Data, Finding, mean_over_globe
from .model import TENSOR_VISCOSITY, Array, Keys, Model, Run, cubed_sphere, daily

HPA = 100


def nine_days(full: bool) -> Keys:
    grid = {"interp_nlon": 360, "interp_nlat": 180}
    return {"test_case": "jw_baroclinic", "ndays": 9, "nlev": 26 if full else 12, **daily("ps"), **grid}


def measure_steady(model: Model, full: bool) -> Data:
    sizes = [8, 16, 30] if full else [4, 8]
    runs = model.run_all(
        {f"steady-ne{ne}": {**nine_days(full), **cubed_sphere(ne), **TENSOR_VISCOSITY} for ne in sizes}
    )
    squares = [mean_over_globe((run.history("ps") / HPA - 1000) ** 2, run.history("gw")) for run in runs]
    return {
        "ne": np.array(sizes),
        "ps_error_hpa": np.sqrt(squares),
        "wind_error_l2": np.array([run.report["wind_error_l2"] for run in runs]),
    }


def judge_steady(data: Data, full: bool) -> list[Finding]:
    ne, error = data["ne"][-1], data["ps_error_hpa"][:, -1]
    return [
        Finding(f"RMS error of ps at day 9, ne={ne}, hPa", error[-1], most=0.1 if full else 0.5),
        Finding(
            f"relative error of the wind at day 9, ne={ne}",
            data["wind_error_l2"][-1],
            most=0.01 if full else 0.03,
        ),
        Finding(
            "least gain in ps from one resolution to the next", (error[:-1] / error[1:]).min(), least=1.0
        ),
    ]


def draw_steady(data: Data, figure: Figure) -> None:
    axes = figure.subplots()
    for ne, error in zip(data["ne"], data["ps_error_hpa"], strict=True):
        axes.semilogy(range(1, len(error)), error[1:], "o-", label=f"ne = {ne}")
    axes.set(title="Steady state: RMS error of surface pressure", xlabel="day", ylabel="hPa")
    axes.legend()


def wave_sizes(full: bool) -> list[int]:
    return [8, 16, 30, 60] if full else [4, 8, 12]


def cubed_waves(sizes: list[int], full: bool) -> dict[str, Keys]:
    wave = {**nine_days(full), "u_perturb": 1, **TENSOR_VISCOSITY}
    return {f"wave-ne{ne}": {**wave, **cubed_sphere(ne)} for ne in sizes}


def compare_waves(sizes: list[int], runs: list[Run]) -> Data:
    """The last run is the one that the others are compared with."""
    pressures = np.array([run.history("ps") for run in runs]) / HPA
    return {
        "ne": np.array(sizes),
        "tstep": np.array([run.report["tstep"] for run in runs]),
        "minimum_hpa": np.array([run.state("ps").min() / HPA for run in runs]),
        "difference_hpa": np.sqrt(
            mean_over_globe((pressures[:-1] - pressures[-1]) ** 2, runs[0].history("gw"))
        ),
        "ps": pressures[:, -1].astype(np.float32),
        "lon": runs[0].history("lon"),
        "lat": runs[0].history("lat"),
    }


def measure_wave(model: Model, full: bool) -> Data:
    return compare_waves(wave_sizes(full), model.run_all(cubed_waves(wave_sizes(full), full)))


def judge_wave(data: Data, full: bool) -> list[Finding]:
    ne, minimum, difference = data["ne"], data["minimum_hpa"], data["difference_hpa"][:, -1]
    least, most = (935, 950) if full else (945, 975)
    return [
        Finding(f"least ps at day 9, ne={ne[-1]}, hPa", minimum[-1], least, most),
        Finding(f"RMS of ps, ne={ne[-2]} less ne={ne[-1]}, hPa", difference[-1], most=0.3 if full else 1.5),
        Finding(
            "least gain in that from one resolution to the next",
            (difference[:-1] / difference[1:]).min(),
            least=2 if full else 1.5,
        ),
    ]


def draw_pressure(data: Data, index: int, axes: Axes, title: str) -> None:
    field: Array = data["ps"][index]
    axes.contourf(data["lon"], data["lat"], field, np.arange(940, 1026, 5), cmap="viridis", extend="both")
    axes.contour(data["lon"], data["lat"], field, np.arange(945, 1026, 10), colors="k", linewidths=0.4)
    axes.set(xlim=(60, 260), ylim=(20, 80))
    axes.set_title(f"{title}: least {data['minimum_hpa'][index]:.1f} hPa", fontsize=10)


def draw_wave(data: Data, figure: Figure) -> None:
    figure.suptitle("Surface pressure at day 9, by longitude and latitude; a shade every 5 hPa")
    for index, ne in enumerate(data["ne"]):
        draw_pressure(data, index, figure.add_subplot(2, 2, index + 1), f"ne = {ne}")


def measure_triangles(model: Model, full: bool) -> Data:
    """The step and the viscosity on the triangles are those that Isobar chooses."""
    sizes, cube = ([5, 10, 19] if full else [4]), wave_sizes(full)[-1:]
    wave = {**nine_days(full), "u_perturb": 1, "topology": "icosahedral"}
    runs = {f"wave-icosahedral-ne{ne}": {**wave, "ne": ne} for ne in sizes}
    return compare_waves(sizes + cube, model.run_all({**runs, **cubed_waves(cube, full)}))


def judge_triangles(data: Data, full: bool) -> list[Finding]:
    pair = f"icosahedral ne={data['ne'][-2]} less cubed ne={data['ne'][-1]}"
    most = 3 if full else 6
    return [
        Finding(
            f"least ps at day 9, {pair}, hPa", data["minimum_hpa"][-2] - data["minimum_hpa"][-1], -most, most
        ),
        Finding("RMS of that difference, hPa", data["difference_hpa"][-1, -1], most=0.3 if full else 1.5),
    ]


def draw_triangles(data: Data, figure: Figure) -> None:
    figure.suptitle("Surface pressure at day 9, by longitude and latitude; a shade every 5 hPa")
    for index, ne in enumerate(data["ne"]):
        mesh = "cubed sphere" if index == len(data["ne"]) - 1 else "icosahedral"
        draw_pressure(data, index, figure.add_subplot(2, 2, index + 1), f"{mesh}, ne = {ne}")


STEADY = Check("the balanced jets stay as they are", measure_steady, judge_steady, draw_steady)
WAVE = Check("the baroclinic wave converges at day 9", measure_wave, judge_wave, draw_wave)
WAVE_ON_TRIANGLES = Check(
    "that wave is the same on icosahedral triangles", measure_triangles, judge_triangles, draw_triangles
)

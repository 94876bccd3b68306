"""Runs that rain: DCMIP 2016's wave and cyclone, and Thatcher and Jablonowski's (2016) climate."""

import numpy as np
from matplotlib.figure import Figure

from .check import Check, Data, Finding
from .model import DAY, TENSOR_VISCOSITY, Array, Keys, Model, Run, cubed_sphere, daily

MM_A_DAY = 1000 * DAY
EARTH_RADIUS_KM = 6376
WAVES: dict[str, Keys] = {
    "Kessler": {},
    "condensation": {"dcmip16_prec_type": 1},
    "Kessler, no boundary layer": {"dcmip16_pbl_type": -1},
    "dry": {"dcmip16_prec_type": -1, "moisture": "dry"},
}


def moist(case: str, ne: int, tracers: int, full: bool) -> Keys:
    sponge = {"nu_top": 2.5e5 * min(1, 60 / ne), "hypervis_subcycle_tom": 1}
    air = {"test_case": case, "moisture": "moist", "qsize": tracers, "nlev": 30 if full else 15}
    return {**air, **cubed_sphere(ne), **TENSOR_VISCOSITY, **sponge}


def budgets(runs: list[Run]) -> Data:
    """The worst of the runs and of their diagnostics."""
    imbalance = [np.nanmax(abs(run.series("water_imbalance"))) * DAY for run in runs]
    return {
        "dry_mass_drift": np.array(max(abs(run.report["mass_drift"]) for run in runs)),
        "water_imbalance": np.array(max(imbalance)),
    }


def judge_budgets(data: Data, most_drift: float = 1e-12) -> list[Finding]:
    return [
        Finding("relative drift of dry mass", float(data["dry_mass_drift"]), most=most_drift),
        Finding("largest imbalance of the water, mm/day", float(data["water_imbalance"]), most=1e-9),
    ]


def measure_wave(model: Model, full: bool) -> Data:
    ne = 30 if full else 8
    wave = {**moist("dcmip2016_test1", ne, 6, full), "ndays": 12, "statefreq": 72}
    wave |= {**daily("ps", "precl", "Q4", "Q5"), "interp_nlon": 360, "interp_nlat": 180}
    runs = model.run_all(
        {f"moist-wave-{index}": {**wave, **keys} for index, keys in enumerate(WAVES.values())}
    )
    kessler, condensation, _, dry = runs
    chlorine = dry.state("Q4") + 2 * dry.state("Q5")
    return {
        "ne": np.array(ne),
        "lon": kessler.history("lon"),
        "lat": kessler.history("lat"),
        "ps": kessler.history("ps")[10] / 100,
        "precl": kessler.history("precl")[10] * MM_A_DAY,
        "least_hpa": np.array([run.history("ps").min(axis=(1, 2)) / 100 for run in runs]),
        "rain": np.array([run.series("rain")[-1] * DAY for run in (kessler, condensation)]),
        "gap": np.array(
            [
                np.nansum(run.series("precl_gap")) / np.nansum(run.series("rain"))
                for run in (kessler, condensation)
            ]
        ),
        "chlorine_error": np.array(
            [np.sqrt(np.mean((chlorine / 4e-6 - 1) ** 2)), abs(chlorine / 4e-6 - 1).max()]
        ),
        **budgets(runs[:3]),
    }


def judge_wave(data: Data, full: bool) -> list[Finding]:
    kessler, condensation, frictionless, dry = data["least_hpa"][:, 10]
    return [
        Finding("deepening by rain at day 10, hPa", dry - frictionless, least=0),
        Finding("filling by the boundary layer, hPa", kessler - frictionless, least=0),
        Finding("Kessler's least ps less that with condensation, hPa", kessler - condensation, -5, 5),
        Finding("mean rain at day 12, mm/day", data["rain"].min(), least=0.01),
        Finding("largest gap of precl, over the rain", abs(data["gap"]).max(), most=0.15),
        *judge_budgets(data),
    ]


def draw_wave(data: Data, figure: Figure) -> None:
    wave, depth = figure.subplots(1, 2, width_ratios=[2, 1])
    grid = data["lon"], data["lat"]
    rain = wave.contourf(
        *grid, data["precl"], [1, 2, 5, 10, 20, 50, 100], cmap="Blues", norm="log", extend="max"
    )
    wave.contour(*grid, data["ps"], np.arange(925, 1036, 10), colors="k", linewidths=0.5)
    wave.set(xlim=(60, 220), ylim=(15, 80), title=f"Day 10, ne = {data['ne']}: rain and surface pressure")
    figure.colorbar(rain, label="mm/day", format="%g")
    for least, label in zip(data["least_hpa"], WAVES, strict=True):
        depth.plot(least, label=label)
    depth.set(title="Least surface pressure", xlabel="day", ylabel="hPa")
    depth.legend(fontsize="small")


def vortex(run: Run) -> tuple[Array, Array, Array]:
    """The final state's columns: km east and north of the least pressure, and the lowest wind's speed."""
    lon, lat, centre = np.radians(run.state("lon")), np.radians(run.state("lat")), run.state("ps").argmin()
    east = ((lon - lon[centre] + np.pi) % (2 * np.pi) - np.pi) * np.cos(lat)
    speed = np.hypot(run.state("u", -1), run.state("v", -1))
    return east * EARTH_RADIUS_KM, (lat - lat[centre]) * EARTH_RADIUS_KM, speed


def strongest_ring(run: Run) -> tuple[float, float]:
    """The greatest mean of the speed in a ring 20 km wide, and that ring's radius."""
    east, north, speed = vortex(run)
    ring = (np.hypot(east, north) / 20).round().astype(int)
    means = (np.bincount(ring, speed) / np.maximum(np.bincount(ring), 1))[:50]
    return float(means.max()), 20.0 * int(means.argmax())


def measure_cyclone(model: Model, full: bool) -> Data:
    sizes = [30, 60, 120] if full else [8, 16]
    box = {"output_grid": "box", "output_box1": "140,200,0,50", "ndays": 10 if full else 3, "statefreq": 72}
    keys = {ne: {**moist("dcmip2016_test2", ne, 3, full), **daily("ps", "precl"), **box} for ne in sizes}
    at_first = {**moist("dcmip2016_test2", 120 if full else 36, 3, True), "nmax": 0}
    start, *runs = model.run_all(
        {"cyclone-start": at_first, **{f"cyclone-ne{ne}": keys[ne] for ne in sizes}},
    )
    east, north, speed = vortex(runs[-1])
    near = (abs(east) < 700) & (abs(north) < 700)
    return {
        "ne": np.array(sizes),
        "start": np.array([start.state("ps").min() / 100, *strongest_ring(start)]),
        "least_hpa": np.array([run.history("ps").min(axis=(1, 2)) / 100 for run in runs]),
        "ring": np.array([strongest_ring(run) for run in runs]),
        "near": np.array([east, north, speed, runs[-1].state("precl") * MM_A_DAY / 24])[:, near],
        **budgets(runs),
    }


def judge_cyclone(data: Data, full: bool) -> list[Finding]:
    (pressure, speed, radius), (coarse, fine) = data["start"], data["ring"][-2:]
    pair = f"ne={data['ne'][-1]} over ne={data['ne'][-2]}"
    findings = [
        Finding("central pressure at the start, hPa", pressure, 1002.85, 1004.85),
        Finding("peak wind at the start, m/s", speed, 19, 21),
        Finding("its radius, km", radius, *((237.5, 262.5) if full else (200, 300))),
        Finding(f"peak wind at the end, {pair}", fine[0] / coarse[0], least=1),
        *judge_budgets(data),
    ]
    return [*findings, Finding(f"its radius, {pair}", fine[1] / coarse[1], most=0.99)] if full else findings


def draw_cyclone(data: Data, figure: Figure) -> None:
    *maps, depth = figure.subplots(1, 3)
    east, north, *fields = data["near"]
    titles = ("Lowest wind, m/s", "Rain, mm/h")
    for axes, field, title, colours in zip(maps, fields, titles, ("viridis", "Blues"), strict=True):
        figure.colorbar(axes.tricontourf(east, north, field, 12, cmap=colours))
        axes.set(title=title, xlabel="km", xlim=(-300, 300), ylim=(-300, 300), aspect=1)
    for ne, least in zip(data["ne"], data["least_hpa"], strict=True):
        depth.plot(least, label=f"ne = {ne}")
    depth.set(title="Least surface pressure", xlabel="day", ylabel="hPa")
    depth.legend()
    figure.suptitle(f"The cyclone on day {data['least_hpa'].shape[1] - 1}, at ne = {data['ne'][-1]}")


def measure_climate(model: Model, full: bool) -> Data:
    """The first stretch is the spin-up. The native streams close the budget over the rest."""
    ne, stretch, days = (30, 183, 549) if full else (5, 40, 120)
    keys = {
        **moist("moist_held_suarez", ne, 1, full),
        **({"rsplit": 6} if full else {}),
        "ndays": days,
        "statefreq": 2880 if full else 480,
        "perturbation": 0.01,
        "output_timeunits": "1,1,1",
        "output_frequency": f"{stretch},{stretch},{stretch}",
        "output_start_time": f"{stretch},{stretch},{stretch}",
        "output_varnames1": "precl,QFLX,u,Q",
        "output_varnames2": "precl,QFLX",
        "output_varnames3": "TMQ",
        "output_grid": "zonal,native,native",
        "output_mean": ".true.,.true.,.false.",
        "interp_nlon": 360,
        "interp_nlat": 120,
    }
    run = model.start("moist-held-suarez", keys).result()

    def mean(name: str, stream: int) -> Array:
        return np.asarray(np.average(run.history(name, stream), axis=1, weights=run.history("cell_area", 2)))

    vapour = mean("TMQ", 3)
    return {
        "ne": np.array(ne),
        "days": np.array([stretch, days]),
        "lat": run.history("lat"),
        "eta": run.history("hyam") + run.history("hybm"),
        "u": run.history("u").mean(axis=0),
        "Q": run.history("Q").mean(axis=0),
        "zonal": np.array(
            [run.history("precl").mean(axis=0) * MM_A_DAY, run.history("QFLX").mean(axis=0) * DAY]
        ),
        "budget": np.array(
            [
                mean("precl", 2).mean() * MM_A_DAY,
                mean("QFLX", 2).mean() * DAY,
                (vapour[-1] - vapour[0]) / (days - stretch),
            ]
        ),
        **budgets([run]),
    }


def judge_climate(data: Data, full: bool) -> list[Finding]:
    rain, evaporation, change = data["budget"]
    gap = 0.01 if full else 0.05
    return [
        Finding("mean rain, mm/day", rain, *((1.8, 2.4) if full else (1.2, 2.4))),
        Finding("latitude of the most, degrees", data["lat"][data["zonal"][0].argmax()], -5, 5),
        Finding("evaporation less rain, over the rain", evaporation / rain - 1, -gap, gap),
        Finding("that less the change of TMQ", abs(evaporation - rain - change) / rain, most=1e-9),
        *judge_budgets(data, 1e-11),
    ]


def draw_climate(data: Data, figure: Figure) -> None:
    figure.suptitle(
        f"Moist Held-Suarez, ne = {data['ne']}: zonal means over days {data['days'][0]} to {data['days'][1]}"
    )
    water, wind = figure.subplots(1, 2)
    for values, label in zip(data["zonal"], ("rain", "evaporation"), strict=True):
        water.plot(data["lat"], values, label=label)
    water.set(xlabel="latitude", ylabel="mm/day", xticks=range(-90, 91, 45))
    water.legend()
    grid = data["lat"], data["eta"]
    shades = wind.contourf(*grid, data["u"], np.arange(-65, 66, 10), cmap="RdBu_r", extend="both")
    wind.clabel(wind.contour(*grid, 1000 * data["Q"], [1, 4, 8, 12, 16], colors="k", linewidths=0.5))
    wind.set(xlabel="latitude", ylabel="η", xticks=range(-90, 91, 45), ylim=(1, 0))
    figure.colorbar(shades, label="wind, m/s; lines: vapour, g/kg")


WAVE = Check("DCMIP 2016 test 1: rain deepens the wave", measure_wave, judge_wave, draw_wave)
CYCLONE = Check("DCMIP 2016 test 2: the tropical cyclone", measure_cyclone, judge_cyclone, draw_cyclone)
CLIMATE = Check("the rain and water budget of a moist climate", measure_climate, judge_climate, draw_climate)

"""Single precision and the leapfrog scheme, each held to the default's answers and to its checks."""

from dataclasses import replace

import numpy as np

from . import baroclinic, climate, mountain
from .check import Check, Data, Finding, Skipped, mean_over_globe
from .model import TENSOR_VISCOSITY, Array, Keys, Model, cubed_sphere

SINGLE: Keys = {"precision": "single"}


def wave_difference(model: Model, other: Model, full: bool, keys: Keys) -> Array:
    """The RMS difference of the wave's ps at day 9, hPa. The other model's run has these keys too."""
    ((name, wave),) = baroclinic.cubed_waves([30 if full else 8], full).items()
    runs = [model.start(name, wave), other.start(name, {**wave, **keys})]
    usual, changed = (run.result().history("ps")[-1] / baroclinic.HPA for run in runs)
    return np.sqrt(mean_over_globe((changed - usual) ** 2, runs[0].result().history("gw")))


def within(prefix: str, data: Data) -> Data:
    return {name.removeprefix(prefix): values for name, values in data.items() if name.startswith(prefix)}


def measure_single(model: Model, full: bool) -> Data:
    single, tracers = model.variant("single", SINGLE), ["Q", "Q2", "Q3"]
    keys = {"test_case": "jw_baroclinic", "u_perturb": 1, "ndays": 1200, "nlev": 12, "statefreq": 1000}
    long_run = single.start(
        "drift", {**keys, "qsize": len(tracers), **cubed_sphere(8 if full else 3), **TENSOR_VISCOSITY}
    )
    data = {
        "wave_difference_hpa": wave_difference(model, single, full, {}),
        **{f"steady_{name}": values for name, values in baroclinic.measure_steady(single, full).items()},
        **{f"rest_{name}": values for name, values in mountain.measure(single, full).items()},
    }
    run = long_run.result()
    mass, restored = run.series("mass"), run.report["mass_restored"]
    return {
        **data,
        "mass_drift": mass / mass[0] - 1,
        "tracer_drift": np.array([run.series(f"{name}_mass_drift")[1:] for name in tracers]),
        "constant_tracer": np.array([run.series("Q3_min"), run.series("Q3_max")]),
        "restored": np.array([restored["air"], *restored["tracers"]]),
    }


def judge_single(data: Data, full: bool) -> list[Finding]:
    return [
        Finding(
            "RMS of the wave's ps at day 9, less double's, hPa", data["wave_difference_hpa"].item(), most=0.05
        ),
        *baroclinic.judge_steady(within("steady_", data), full),
        *mountain.judge(within("rest_", data), full),
        Finding("drift of mass within 1,200 days", abs(data["mass_drift"]).max(), most=1e-5),
        Finding("drift of any tracer's mass", abs(data["tracer_drift"]).max(), most=1e-5),
        Finding("error of a tracer that starts at 1", abs(data["constant_tracer"] - 1).max(), most=1e-3),
    ]


def measure_single_climate(model: Model, full: bool) -> Data:
    if not full:
        raise Skipped("the quick tier's climate is too short to compare")
    single = model.variant("single", SINGLE)
    started = [
        climate.start(each, full) for each in (model, model.variant("seed", {"perturbation_seed": 2}), single)
    ]
    runs = [climate.stretches(run.result()) for run in started]
    return {
        **{f"own_{name}": values for name, values in climate.measure(single, full).items()},
        **{f"all_{name}": np.array([run[name] for run in runs]) for name in runs[0]},
        "mass_drift": np.array(started[2].result().report["mass_drift"]),
    }


def judge_single_climate(data: Data, full: bool) -> list[Finding]:
    """Two seeds' difference is one sample of the weather, which a like run exceeds half the time. So the
    tight bound is on all pairs of stretches from different runs: many samples, which a bias would raise."""
    area = np.cos(np.radians(data["own_lat"]))

    def distance(a: Array, b: Array) -> float:
        return float(np.sqrt(np.average((a - b) ** 2, axis=-1, weights=area).mean()))

    findings = [
        replace(finding, label=f"in single, {finding.label}")
        for finding in climate.judge(within("own_", data), full)
    ]
    for name, runs in within("all_", data).items():
        means, (first, second, single) = runs.mean(axis=1), runs
        seeds = distance(means[0], means[1])
        to_doubles = distance(single[:, None], np.concatenate([first, second]))
        findings += [
            Finding(
                f"{name}: RMS difference from the doubles, over the {seeds:.3g} between those",
                distance(means[2], means[:2]) / seeds,
                most=2,
            ),
            Finding("the same ratio for stretches", to_doubles / distance(first[:, None], second), most=1.2),
        ]
    return [*findings, Finding("drift of mass", abs(data["mass_drift"].item()), most=1e-5)]


def measure_leapfrog(model: Model, full: bool) -> Data:
    leapfrog = model.variant("leapfrog", {"leapfrog_substeps": 10, "hypervis_subcycle": 3, "rsplit": 1})
    return {"wave_difference_hpa": wave_difference(model, leapfrog, full, {"tstep": 900 if full else 3600})}


def judge_leapfrog(data: Data, full: bool) -> list[Finding]:
    return [
        Finding(
            "RMS of the wave's ps at day 9, less the usual scheme's, hPa",
            data["wave_difference_hpa"].item(),
            most=0.05,
        )
    ]


SINGLE_PRECISION = Check(
    "single precision keeps the wave, the balances and the mass", measure_single, judge_single
)
SINGLE_CLIMATE = Check(
    "its climate is as near to double's as another seed's", measure_single_climate, judge_single_climate
)
LEAPFROG = Check("long leapfrog steps give the usual scheme's wave", measure_leapfrog, judge_leapfrog)

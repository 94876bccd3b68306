"""Mass, tracer mass and energy through the whole life of a baroclinic wave, with no forcing."""

import numpy as np
from matplotlib.figure import Figure

from .check import Check, Data, Finding
from .model import DAY, TENSOR_VISCOSITY, Model, cubed_sphere

TRACERS = ["Q", "Q2", "Q3"]


def measure(model: Model, full: bool) -> Data:
    ne, levels, days = (16, 26, 100) if full else (4, 12, 40)
    keys = {
        "test_case": "jw_baroclinic",
        "u_perturb": 1,
        "nlev": levels,
        "ndays": days,
        "qsize": len(TRACERS),
        "statefreq": 144 if full else 40,
        **cubed_sphere(ne),
        **TENSOR_VISCOSITY,
    }
    run = model.start("conservation", keys).result()
    mass = np.array(run.diagnostics("mass (kg/m²)"))[:, 0]
    # The initial state has no budget.
    return {
        "ne": np.array(ne),
        "days": run.printed_days()[1:],
        "mass_drift": mass[1:] / mass[0] - 1,
        "tracer_drift": np.array([[row[-1] for row in run.diagnostics(f"{name} mass")] for name in TRACERS]),
        "energy": np.array(run.diagnostics("total"))[:, 0],
        "constant_tracer": np.array(run.diagnostics("Q3 (kg/kg)"))[:, [0, 2]],
    }


def judge(data: Data, full: bool) -> list[Finding]:
    days, energy = data["days"], data["energy"]
    heating = (energy[-1] - energy[0]) / (DAY * (days[-1] - days[0]))
    return [
        Finding(f"drift of mass within {days[-1]:.0f} days", abs(data["mass_drift"]).max(), most=1e-12),
        Finding("drift of any tracer's mass", abs(data["tracer_drift"]).max(), most=1e-11),
        Finding("error of a tracer that starts at 1", abs(data["constant_tracer"] - 1).max(), most=1e-10),
        Finding("drift of total energy, W/m²", heating, -0.5, 0.05),
    ]


def draw(data: Data, figure: Figure) -> None:
    masses, energy = figure.subplots(1, 2)
    for name, drift in zip(["air", *TRACERS], [data["mass_drift"], *data["tracer_drift"]], strict=True):
        masses.plot(data["days"], drift, label=name)
    masses.set(title=f"Relative drift of mass, ne = {data['ne']}", xlabel="day")
    masses.legend()
    energy.plot(data["days"], data["energy"] / data["energy"][0] - 1)
    energy.set(title="Relative drift of total energy", xlabel="day")


LONG_RUN = Check("mass, tracer mass and energy over a long run", measure, judge, draw)

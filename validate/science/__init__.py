"""The checks by name, the longest first."""

from . import baroclinic, climate, conservation, limits, mountain, rain, transport, triangles, vortices

CHECKS = {
    "held-suarez": climate.HELD_SUAREZ,
    "cyclone": rain.CYCLONE,
    "moist-climate": rain.CLIMATE,
    "moist-wave": rain.WAVE,
    "jw-wave": baroclinic.WAVE,
    "jw-triangles": baroclinic.WAVE_ON_TRIANGLES,
    "jw-steady": baroclinic.STEADY,
    "dcmip-1-1": transport.DEFORMATION,
    "dcmip-1-2": transport.HADLEY,
    "dcmip-2-0": mountain.REST,
    "conservation": conservation.LONG_RUN,
    "taylor-green": vortices.TAYLOR_GREEN,
    "stable-steps": limits.STABLE_STEPS,
    "triangles-gpu": triangles.SAME_BITS,
    "triangles-cost": triangles.COST,
}

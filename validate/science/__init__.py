"""The checks by name, the longest first."""

from . import (
    baroclinic,
    climate,
    conservation,
    limits,
    mountain,
    parcels,
    rain,
    transport,
    triangles,
    variants,
    vortices,
)

CHECKS = {
    "held-suarez": climate.HELD_SUAREZ,
    "single-climate": variants.SINGLE_CLIMATE,
    "cyclone": rain.CYCLONE,
    "moist-climate": rain.CLIMATE,
    "moist-wave": rain.WAVE,
    "single": variants.SINGLE_PRECISION,
    "leapfrog": variants.LEAPFROG,
    "jw-wave": baroclinic.WAVE,
    "jw-triangles": baroclinic.WAVE_ON_TRIANGLES,
    "jw-steady": baroclinic.STEADY,
    "dcmip-1-1": transport.DEFORMATION,
    "dcmip-1-2": transport.HADLEY,
    "dcmip-2-0": mountain.REST,
    "parcel-paths": parcels.PATHS,
    "parcel-theta": parcels.THETA,
    "conservation": conservation.LONG_RUN,
    "taylor-green": vortices.TAYLOR_GREEN,
    "stable-steps": limits.STABLE_STEPS,
    "triangles-gpu": triangles.SAME_BITS,
    "triangles-cost": triangles.COST,
}

//! HOMME's keys that are accepted with any value, and never have an effect here.

use super::key::Group::{self, Analysis, Control, Vertical};

/// Group, names and the reason. A final `*` stands for any ending.
pub(super) const INERT: [(Group, &str, &str); 9] = [
    (
        Control,
        "partmethod npart numnodes z2_map_method coord_transform_method vthreads",
        "Isobar partitions and threads the work its own way",
    ),
    (
        Control,
        "smooth rk_stage_user initial_total_mass pertlim lftfreq internal_diagnostics_level \
         se_fv_phys_remap_alg smooth_phis_*",
        "No effect on these cases in HOMME either",
    ),
    (Control, "semi_lagrange_*", "Those not listed above have no effect on HOMME's results"),
    (Control, "bubble_*", "For test cases that are not built"),
    (Control, "tracer_advection_formulation ftype homme_ftype energy_fixer", "HOMME has dropped them"),
    (Vertical, "vtop", "HOMME reads it and never uses it"),
    (Analysis, "output_type", "Every file is netCDF-4"),
    (Analysis, "gridtype", "HOMME has dropped it for `interp_gridtype`"),
    (Analysis, "tool interpolate_analysis", "For HOMME's offline tools"),
];

pub fn names() -> impl Iterator<Item = &'static str> {
    INERT.iter().flat_map(|(_, names, _)| names.split(' '))
}

/// The group of an inert key, given in lower case.
pub fn group_of(name: &str) -> Option<Group> {
    let matches =
        |pattern: &str| pattern.strip_suffix('*').map_or(name == pattern, |stem| name.starts_with(stem));
    INERT.iter().find(|(_, names, _)| names.split(' ').any(matches)).map(|&(group, ..)| group)
}

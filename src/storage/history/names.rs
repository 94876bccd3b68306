//! The names that stand in history files, or in HOMME's lists, beside those of variables.

/// Written whether or not they are asked for.
const COORDINATES: &str = "time lat lon lev ilev hyam hybm hyai hybi gw cell_area";
/// The variables and axes of native columns' cells.
const OF_CELLS: &str = "cell_area lon_bnds lat_bnds mesh cell_corners corner_lon corner_lat nv ncorner";
const OTHERS: &str =
    "step plev height ncol nbnd station station_name name_length P0 time_bnds lev_bnds hyam_bnds hybm_bnds";
/// HOMME's variables that belong to its other models, physics or tools.
const FOREIGN: &str = "w_i FU FV hypervis max_dx min_dx cv_lat cv_lon corners faceno phys_lat phys_lon geop";

/// In any letter case.
pub fn is_coordinate(name: &str) -> bool {
    COORDINATES.split(' ').any(|known| known.eq_ignore_ascii_case(name))
}

/// The same.
pub fn is_foreign(name: &str) -> bool {
    FOREIGN.split(' ').any(|known| known.eq_ignore_ascii_case(name))
}

pub fn describes_cells(name: &str) -> bool {
    OF_CELLS.split(' ').any(|known| known == name)
}

/// Whether a file may have a variable or an axis of this name of its own.
pub fn is_taken(name: &str) -> bool {
    [COORDINATES, OF_CELLS, OTHERS].iter().flat_map(|names| names.split(' ')).any(|known| known == name)
}

! Every kind of history: means that share a pass, more pressure levels than the model has, heights, stations, columns and parcels.
&ctl_nl
  test_case = 'held_suarez0', theta_hydrostatic_mode = .true.
  ne = 2, tstep = 1200, nmax = 4, statefreq = 2, rsplit = 2, qsize = 1
  hypervis_order = 2, nu = 4e18
/
&analysis_nl
  output_frequency = 2, 6, 2, 2, 4
  output_varnames1 = 'ps', 'u', 'T', 'omega', 'geo', 'p', 'Q'
  output_varnames2 = 'T', 'geo_i', 'geos'
  output_varnames3 = 'v', 'zeta', 'p', 'geo_i'
  output_varnames4 = 'ps', 'u', 'geo_i', 'mu_i'
  output_varnames5 = 'area', 'u', 'rho'
  interp_nlon = 12, interp_nlat = 7, interp_gridtype = 1
/
&isobar_nl
  nlev = 11
  output_mean = .true., .true., .false., .false., .true.
  output_vertical = 'pressure', 'pressure', 'height', 'model', 'model'
  output_levels1 = 1000, 925, 850, 700, 600, 500, 400, 300, 250, 200, 150, 100, 70, 50, 30, 20, 1e-3
  output_levels2 = 1000, 925, 850, 700, 600, 500, 400, 300, 250, 200, 150, 100, 70, 50, 30, 20, 1e-3
  output_levels3 = -10, 10, 5000, 1e6
  output_grid = 'latlon', 'native', 'latlon', 'stations', 'native'
  output_stations4 = 8.55, 47.37,  0, 90
  output_float32(3) = .true.
  parcel_count = 301, parcel_frequency = 2, parcel_safe_zone = 0, parcel_varnames = 'u', 'Th', 'Q', 'geo_i', 'geos'
/

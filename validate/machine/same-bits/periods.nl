! Semi-Lagrangian transport across a plane's periodic edges, in the nested cycle, with QLT over columns.
&ctl_nl
  test_case = 'taylor_green', theta_hydrostatic_mode = .true.
  topology = 'plane', ne_x = 2, ne_y = 3, lx = 4e6, ly = 4e6, nmax = 4, statefreq = 2
  qsplit = 2, rsplit = 1, vert_remap_q_alg = 10
  qsize = 1, transport_alg = 11, semi_lagrange_cdr_alg = 21
/
&analysis_nl interp_nlon = 16, interp_nlat = 8 /
&isobar_nl nlev = 11, parcel_count = 100, parcel_frequency = 2 /

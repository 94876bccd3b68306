! A prescribed wind on Eulerian levels, with no limiter.
&ctl_nl
  test_case = 'dcmip2012_test1_1', theta_hydrostatic_mode = .true., prescribed_wind = 1
  ne = 2, tstep = 1200, nmax = 4, statefreq = 1
  rsplit = 0, qsplit = 2, vert_remap_q_alg = 0
  qsize = 4, limiter_option = 0, nu = 0
/
&analysis_nl interp_nlon = 16, interp_nlat = 8 /
&isobar_nl nlev = 11, parcel_count = 100, parcel_frequency = 2 /

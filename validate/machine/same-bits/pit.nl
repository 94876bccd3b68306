! A prescribed wind over ground that moves.
&ctl_nl
  test_case = 'dcmip2012_test1_3f_conv', theta_hydrostatic_mode = .true., prescribed_wind = 1
  ne = 2, tstep = 3600, nmax = 4, statefreq = 1, rsplit = 0, vert_remap_q_alg = 10
  qsize = 2, limiter_option = 9, nu = 0
/
&vert_nl vanalytic = 1 /
&analysis_nl output_frequency = 2, output_varnames1 = 'ps', 'geos', 'Q', interp_nlon = 16, interp_nlat = 8 /
&isobar_nl nlev = 11 /

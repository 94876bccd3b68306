! Mountain waves under a damping layer.
&ctl_nl
  test_case = 'dcmip2012_test2_2', theta_hydrostatic_mode = .true., rearth = 12752, omega = 0
  ne = 2, tstep = 2, nmax = 4, statefreq = 2, rsplit = 2, vert_remap_q_alg = 10, nu = 0
/
&vert_nl vanalytic = 1 /
&analysis_nl output_frequency = 2, interp_nlon = 16, interp_nlat = 8 /
&isobar_nl nlev = 11 /

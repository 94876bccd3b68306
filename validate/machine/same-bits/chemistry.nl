! Large-scale condensation, the boundary layer by pressure, and chemistry, on Eulerian levels.
&ctl_nl
  test_case = 'dcmip2016_test1', theta_hydrostatic_mode = .true., moisture = 'wet', dcmip16_prec_type = 1
  ne = 2, tstep = 1200, nmax = 2, statefreq = 1, tstep_type = 4
  rsplit = 0, vert_remap_q_alg = 0
  qsize = 6, limiter_option = 9, nu = 0
/
&analysis_nl interp_nlon = 16, interp_nlat = 8 /
&isobar_nl nlev = 11, initial_tracer = 'Q*(1.5 + sin(lon))' /

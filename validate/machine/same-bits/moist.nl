! Moist Held-Suarez, from air that is supersaturated in places, in leapfrog steps.
&ctl_nl
  test_case = 'moist_held_suarez', theta_hydrostatic_mode = .true., moisture = 'wet'
  ne = 2, tstep = 1200, nmax = 4, statefreq = 2, rsplit = 2, vert_remap_q_alg = 10
  qsize = 1, limiter_option = 9, nu = 0
/
&analysis_nl output_frequency = 2, output_varnames1 = 'precl', 'QFLX', interp_nlon = 16, interp_nlat = 8 /
&isobar_nl nlev = 11, leapfrog_substeps = 4, initial_tracer = 'Q*(1.5 + sin(lon))' /

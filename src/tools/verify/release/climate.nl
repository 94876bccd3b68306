! Forced, moist air on Eulerian levels.
&ctl_nl
  test_case = 'held_suarez0', theta_hydrostatic_mode = .true., moisture = 'wet'
  ne = 2, tstep = 1200, nmax = 4, qsize = 2, limiter_option = 8, hypervis_order = 2, nu = 4e18
/
&analysis_nl output_frequency = 0 /
&isobar_nl nlev = 11 /

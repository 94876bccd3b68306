! Moist air, forced at every step, with the rarer schemes.
&ctl_nl
  test_case = 'held_suarez0', theta_hydrostatic_mode = .true., moisture = 'wet', se_ftype = 4
  ne = 2, tstep = 1200, nmax = 4, statefreq = 1, tstep_type = 9
  rsplit = 2, vert_remap_q_alg = 11, vert_remap_u_alg = -1, theta_advect_form = 2
  qsize = 2, limiter_option = 4
  hypervis_order = 2, nu = 4e18, hypervis_subcycle_q = 2
  nu_top = 2e-7, hypervis_subcycle_tom = 1, tom_sponge_start = 50, laplace_scaling = 2
/
&analysis_nl interp_nlon = 16, interp_nlat = 8 /
&isobar_nl nlev = 11 /

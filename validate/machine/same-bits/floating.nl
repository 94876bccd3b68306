! Floating levels with E3SM's options, and every history variable that has a kernel.
&ctl_nl
  test_case = 'jw_baroclinic', u_perturb = 1, theta_hydrostatic_mode = .true.
  ne = 2, tstep = 1200, nmax = 4, statefreq = 1
  rsplit = 2, vert_remap_q_alg = 10, theta_advect_form = 1, pgrad_correction = 1
  qsize = 3, limiter_option = 9
  hypervis_order = 2, hypervis_scaling = 3, nu = 3.4e-8, hv_ref_profiles = 6
  nu_top = 2.5e5, hypervis_subcycle_tom = 1, tom_sponge_start = 50
/
&analysis_nl
  interp_nlon = 16, interp_nlat = 8
  output_varnames1 = 'ps', 'w', 'omega', 'T', 'Th', 'zeta', 'div', 'geo', 'geo_i', 'p', 'rho', 'ke', 'Q2'
/
&isobar_nl nlev = 11 /

! Floating levels and tracers, with E3SM's options.
&ctl_nl
  test_case = 'jw_baroclinic', u_perturb = 1, theta_hydrostatic_mode = .true.
  ne = 3, tstep = 1200, nmax = 4, rsplit = 2, vert_remap_q_alg = 10, theta_advect_form = 1, pgrad_correction = 1
  qsize = 3, limiter_option = 9
  hypervis_order = 2, hypervis_scaling = 3, nu = 3.4e-8, hv_ref_profiles = 6
  nu_top = 2.5e5, hypervis_subcycle_tom = 1, tom_sponge_start = 50
/
&analysis_nl output_frequency = 0 /
&isobar_nl nlev = 11 /

! No tracers, and hyperviscosity along pressure surfaces.
&ctl_nl
  test_case = 'dcmip2012_test2_0', theta_hydrostatic_mode = .true., omega = 0, dcmip2_0_zetam = 0.785
  ne = 2, tstep = 1200, nmax = 4, statefreq = 1, tstep_type = 8
  rsplit = 2, vert_remap_q_alg = 1
  hypervis_order = 2, nu = 4e18, hv_ref_profiles = 2, hv_theta_correction = 1
/
&analysis_nl interp_nlon = 16, interp_nlat = 8 /
&isobar_nl nlev = 11 /

! Eulerian levels, the iterative limiter, filtered splines, and floors so high that they act.
&ctl_nl
  test_case = 'jw_baroclinic', u_perturb = 1, theta_hydrostatic_mode = .true.
  ne = 2, tstep = 1200, nmax = 4, statefreq = 1
  rsplit = 0, qsplit = 2, vert_remap_q_alg = 0, dp3d_thresh = 0.9995, vtheta_thresh = 250
  qsize = 2, limiter_option = 8
  hypervis_order = 2, nu = 4e18, nu_div = 1e19, nu_q = 2e18, hypervis_subcycle = 2
  nu_top = 2.5e5, hypervis_subcycle_tom = 2, tom_sponge_start = 50
/
&analysis_nl interp_nlon = 16, interp_nlat = 8 /
&isobar_nl nlev = 11, parcel_count = 100, parcel_frequency = 2 /

! Moist Held-Suarez: the column physics of CAM on the dynamics of HOMME
&ctl_nl
  test_case = "moist_held_suarez"
  topology = "cube"
  ne = 2
  theta_hydrostatic_mode = .true.
  tstep_type = 5
  tstep = 1200
  nmax = 36
  qsplit = 1
  rsplit = 3
  vert_remap_q_alg = 1
  qsize = 2
  limiter_option = 9
  hypervis_order = 2
  hypervis_subcycle = 1
  nu = 3.4e18
  moisture = "wet"
  statefreq = 36
/
&vert_nl
  vfile_mid = "../../../data/vcoord/hybrid-30-mid.ascii"
  vfile_int = "../../../data/vcoord/hybrid-30-int.ascii"
/
&analysis_nl
/

! The baroclinic wave turned by 45 degrees, with five tracers
&ctl_nl
  test_case = "asp_baroclinic"
  topology = "cube"
  ne = 3
  theta_hydrostatic_mode = .true.
  tstep_type = 5
  tstep = 1200
  nmax = 12
  qsplit = 1
  rsplit = 3
  vert_remap_q_alg = 1
  qsize = 5
  limiter_option = 9
  hypervis_order = 2
  hypervis_subcycle = 1
  nu = 1e18
  rotate_grid = 45
  u_perturb = 1
  statefreq = 12
/
&vert_nl
  vfile_mid = "../../../data/vcoord/hybrid-30-mid.ascii"
  vfile_int = "../../../data/vcoord/hybrid-30-int.ascii"
/
&analysis_nl
/

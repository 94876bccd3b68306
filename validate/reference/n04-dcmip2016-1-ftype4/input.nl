! Condensation and the height-based boundary layer, with Eulerian levels and forcing at every step
&ctl_nl
  test_case = "dcmip2016_test1"
  topology = "cube"
  ne = 2
  theta_hydrostatic_mode = .true.
  tstep_type = 5
  tstep = 1200
  nmax = 36
  qsplit = 2
  rsplit = 0
  vert_remap_q_alg = 1
  qsize = 6
  limiter_option = 9
  hypervis_order = 2
  hypervis_subcycle = 1
  nu = 3.4e18
  moisture = "wet"
  omega = 0
  dcmip16_prec_type = 1
  dcmip16_pbl_type = 1
  se_ftype = 4
  statefreq = 36
/
&vert_nl
  vfile_mid = "../../../data/vcoord/hybrid-30-mid.ascii"
  vfile_int = "../../../data/vcoord/hybrid-30-int.ascii"
/
&analysis_nl
/

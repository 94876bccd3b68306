! DCMIP 2012 test 4, dry, on a planet ten times smaller, with its four tracers
&ctl_nl
  test_case = "dcmip2012_test4"
  topology = "cube"
  ne = 2
  theta_hydrostatic_mode = .true.
  tstep_type = 5
  tstep = 120
  nmax = 12
  qsplit = 1
  rsplit = 3
  vert_remap_q_alg = 1
  qsize = 4
  limiter_option = 9
  hypervis_order = 2
  hypervis_subcycle = 1
  nu = 3.4e15
  dcmip4_moist = 0
  dcmip4_X = 10
  statefreq = 12
/
&vert_nl
  vfile_mid = "../../../data/vcoord/hybrid-30-mid.ascii"
  vfile_int = "../../../data/vcoord/hybrid-30-int.ascii"
/
&analysis_nl
/

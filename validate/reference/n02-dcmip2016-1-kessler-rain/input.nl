! Kessler rain: test 1 on a planet that has stopped turning, so that it rains within a day
&ctl_nl
  test_case = "dcmip2016_test1"
  topology = "cube"
  ne = 2
  theta_hydrostatic_mode = .true.
  tstep_type = 5
  tstep = 1200
  nmax = 66
  qsplit = 1
  rsplit = 3
  vert_remap_q_alg = 1
  qsize = 6
  limiter_option = 9
  hypervis_order = 2
  hypervis_subcycle = 1
  nu = 3.4e18
  moisture = "wet"
  omega = 0
  dcmip16_prec_type = 0
  dcmip16_pbl_type = 0
  statefreq = 66
/
&vert_nl
  vfile_mid = "../../../data/vcoord/hybrid-30-mid.ascii"
  vfile_int = "../../../data/vcoord/hybrid-30-int.ascii"
/
&analysis_nl
/

! DCMIP 2016 test 2, the tropical cyclone, with condensation and the boundary layer
&ctl_nl
  test_case = "dcmip2016_test2"
  topology = "cube"
  ne = 4
  theta_hydrostatic_mode = .true.
  tstep_type = 5
  tstep = 900
  nmax = 12
  qsplit = 1
  rsplit = 3
  vert_remap_q_alg = 1
  qsize = 3
  limiter_option = 9
  hypervis_order = 2
  hypervis_subcycle = 1
  nu = 4e17
  moisture = "wet"
  dcmip16_prec_type = 1
  dcmip16_pbl_type = 0
  statefreq = 12
/
&vert_nl
  vfile_mid = "../../../data/vcoord/hybrid-30-mid.ascii"
  vfile_int = "../../../data/vcoord/hybrid-30-int.ascii"
/
&analysis_nl
/

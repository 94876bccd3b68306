! DCMIP 2016 test 1 with condensation and a boundary layer, production settings
&ctl_nl
  test_case = "dcmip2016_test1"
  topology = "cube"
  ne = 3
  cubed_sphere_map = 2
  theta_hydrostatic_mode = .true.
  theta_advect_form = 1
  pgrad_correction = 1
  hv_ref_profiles = 6
  moisture = "wet"
  integration = "explicit"
  tstep_type = 5
  tstep = 1200
  nmax = 12
  qsplit = -1
  rsplit = -1
  dt_tracer_factor = 6
  dt_remap_factor = 2
  vert_remap_q_alg = 10
  qsize = 6
  transport_alg = 12
  semi_lagrange_cdr_alg = 3
  semi_lagrange_hv_q = 1
  limiter_option = 9
  hypervis_order = 2
  hypervis_scaling = 3.0
  hypervis_subcycle = 1
  hypervis_subcycle_q = 6
  hypervis_subcycle_tom = 1
  nu = 3.4e-8
  nu_top = 2.5e5
  se_ftype = 2
  statefreq = 12
  dcmip16_prec_type = 1
  dcmip16_pbl_type = 0
/
&vert_nl
  vfile_mid = "../../../data/vcoord/hybrid-30-mid.ascii"
  vfile_int = "../../../data/vcoord/hybrid-30-int.ascii"
/
&analysis_nl
/

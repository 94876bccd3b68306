! Tracers in a smooth flow over a pit, which returns them after 12 days: the errors are printed.
! dcmip2012_test1_3, and the flows 3a to 3f, are of this kind.
&ctl_nl
  test_case = 'dcmip2012_test1_3c_conv'
  theta_hydrostatic_mode = .true.
  ne = 8                             ! columns about 420 km apart
  tstep = 1800                       ! s; shorten it on a finer mesh
  ndays = 12
  statefreq = 48                     ! steps between printed diagnostics
  prescribed_wind = 1
  qsize = 4
  transport_alg = 12                 ! semi-Lagrangian
  dt_tracer_factor = 2               ! steps in a tracer step
  dt_remap_factor = 0                ! Eulerian levels
  limiter_option = 9                 ! holds tracers within their neighbours' bounds
  vert_remap_q_alg = 10              ! piecewise parabolas
  nu = 0                             ! no hyperviscosity
/
&vert_nl
  vanalytic = 1                      ! the test makes its own levels
/
&analysis_nl
  output_timeunits = 1               ! days
  output_frequency = 3
  output_varnames1 = 'Q', 'Q2', 'Q3'
/
&isobar_nl
  nlev = 30
  output_float32 = .true.
/

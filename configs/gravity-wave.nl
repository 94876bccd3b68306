! DCMIP 2012 test 3: a warm bubble spreads as a gravity wave, on a planet 125 times smaller.
&ctl_nl
  test_case = 'dcmip2012_test3'
  theta_hydrostatic_mode = .true.
  ne = 12                            ! columns about 2.2 km apart
  tstep = 6                          ! s; shorten it on a finer mesh
  nmax = 600
  statefreq = 100                    ! steps between printed diagnostics
  rearth = 50969.76                  ! m
  omega = 0
  rsplit = 2                         ! floating levels, remapped every 2 steps
  vert_remap_q_alg = 10              ! piecewise parabolas
  theta_advect_form = 1              ! potential temperature in advective form
  hypervis_order = 2                 ! switches hyperviscosity on
  hypervis_scaling = 3               ! tensor hyperviscosity: one nu suits every ne
  nu = 4.25e-6                       ! 1/s, 125 times the Earth's
/
&vert_nl
  vanalytic = 1                      ! the test makes its own levels
/
&analysis_nl
  output_timeunits = 0               ! steps
  output_frequency = 100
  output_varnames1 = 'u', 'T', 'Th', 'omega'
/
&isobar_nl
  nlev = 20
  output_float32 = .true.
/

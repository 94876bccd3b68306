! DCMIP 2012 test 2-1: waves behind a rippled mountain, on a planet 500 times smaller.
! dcmip2012_test2_2 adds shear.
&ctl_nl
  test_case = 'dcmip2012_test2_1'
  theta_hydrostatic_mode = .true.
  ne = 12                            ! columns about 560 m apart
  tstep = 1.5                        ! s; shorten it on a finer mesh
  nmax = 1600
  statefreq = 200                    ! steps between printed diagnostics
  rearth = 12752                     ! m
  omega = 0
  rsplit = 2                         ! floating levels, remapped every 2 steps
  vert_remap_q_alg = 10              ! piecewise parabolas
  theta_advect_form = 1              ! potential temperature in advective form
  hypervis_order = 2                 ! switches hyperviscosity on
  hypervis_scaling = 3               ! tensor hyperviscosity: one nu suits every ne
  nu = 1.7e-5                        ! 1/s, 500 times the Earth's
/
&vert_nl
  vanalytic = 1                      ! the test makes its own levels
/
&analysis_nl
  output_timeunits = 0               ! steps
  output_frequency = 200
  output_varnames1 = 'u', 'T', 'omega', 'geos'
/
&isobar_nl
  nlev = 60
  output_float32 = .true.
/

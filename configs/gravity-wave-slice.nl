! A gravity wave in a vertical slice of a periodic plane, 6,000 km long.
&ctl_nl
  test_case = 'planar_hydro_gravity_wave'
  theta_hydrostatic_mode = .true.
  topology = 'plane'
  geometry = 'plane'
  planar_slice = .true.              ! nothing depends on y
  ne_x = 100                         ! columns about 20 km apart
  ne_y = 3
  tstep = 50                         ! s; shorten it on a finer mesh
  nmax = 1200
  statefreq = 200                    ! steps between printed diagnostics
  rsplit = 2                         ! floating levels, remapped every 2 steps
  vert_remap_q_alg = 10              ! piecewise parabolas
  theta_advect_form = 1              ! potential temperature in advective form
  hypervis_order = 2                 ! switches hyperviscosity on
  hypervis_scaling = 3               ! tensor hyperviscosity: one nu suits every ne
  nu = 0.01                          ! for lengths in metres, as in HOMME
/
&vert_nl
  vanalytic = 1                      ! the test makes its own levels
/
&analysis_nl
  output_timeunits = 0               ! steps
  output_frequency = 200
  output_varnames1 = 'u', 'T', 'Th', 'omega'
/
&isobar_nl
  nlev = 10
  output_float32 = .true.
/

! A Rossby-Haurwitz wave of wavenumber 4, which keeps its shape as it drifts west.
! asp_mountain and asp_gravity_wave run with the same keys.
&ctl_nl
  test_case = 'asp_rossby'
  theta_hydrostatic_mode = .true.
  ne = 8                             ! columns about 420 km apart
  tstep = 1200                       ! s; shorten it on a finer mesh
  ndays = 15
  statefreq = 72                     ! steps between printed diagnostics
  rsplit = 2                         ! floating levels, remapped every 2 steps
  vert_remap_q_alg = 10              ! piecewise parabolas
  theta_advect_form = 1              ! potential temperature in advective form
  hypervis_order = 2                 ! switches hyperviscosity on
  hypervis_scaling = 3               ! tensor hyperviscosity: one nu suits every ne
  nu = 3.4e-8                        ! 1/s
  nu_top = 2.5e5                     ! m2/s, a sponge in the top layers
  hypervis_subcycle_tom = 1          ! the sponge's substeps; 0 switches it off
/
&analysis_nl
  output_timeunits = 1               ! days
  output_frequency = 1
  output_varnames1 = 'ps', 'u', 'v', 'T'
/
&isobar_nl
  nlev = 26
  output_float32 = .true.
/

! The moist climate of Thatcher and Jablonowski (2016). Its rain takes half a year to settle.
! At 1 degree, for a GPU or many cores.
&ctl_nl
  test_case = 'moist_held_suarez'
  theta_hydrostatic_mode = .true.
  ne = 30                            ! columns about 110 km apart
  tstep = 300                        ! s; shorten it on a finer mesh
  ndays = 600
  statefreq = 2880                   ! steps between printed diagnostics
  restartfreq = 100                  ! days between checkpoints
  moisture = 'moist'                 ! the first tracer is vapour
  qsize = 1
  limiter_option = 9                 ! holds tracers within their neighbours' bounds
  rsplit = 6                         ! floating levels, remapped every 6 steps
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
  output_frequency = 50
  output_varnames1 = 'ps', 'u', 'T', 'Q', 'precl', 'QFLX', 'TMQ'
/
&isobar_nl
  nlev = 30
  perturbation = 0.01                ! K of noise, or the flow keeps the cube's symmetry
  output_mean = .true.               ! each record is the mean since the last
  output_float32 = .true.
/

! The idealised climate of Held and Suarez (1994). Its jets take some 200 days to settle.
! At 1 degree, for a GPU or many cores.
&ctl_nl
  test_case = 'held_suarez0'
  theta_hydrostatic_mode = .true.
  ne = 30                            ! columns about 110 km apart
  tstep = 900                        ! s, for the leapfrog below; shorten it on a finer mesh
  ndays = 1200
  statefreq = 960                    ! steps between printed diagnostics
  restartfreq = 100                  ! days between checkpoints
  rsplit = 2                         ! floating levels, remapped every 2 steps
  vert_remap_q_alg = 10              ! piecewise parabolas
  theta_advect_form = 1              ! potential temperature in advective form
  hypervis_order = 2                 ! switches hyperviscosity on
  hypervis_scaling = 3               ! tensor hyperviscosity: one nu suits every ne
  nu = 1.6e-8                        ! 1/s; E3SM's 3.4e-8 would need hypervis_subcycle = 3
  nu_top = 2.5e5                     ! m2/s, a sponge in the top layers
  hypervis_subcycle_tom = 1          ! the sponge's substeps; 0 switches it off
/
&analysis_nl
  output_timeunits = 1               ! days
  output_frequency = 100
  output_varnames1 = 'ps', 'u', 'v', 'T'
/
&isobar_nl
  nlev = 30
  leapfrog_substeps = 10             ! 2.6 times the step of HOMME's scheme, for 11 stages against 5
  precision = 'double'               ! 'single' is faster, and gives the same climate
  perturbation = 0.01                ! K of noise, or the flow keeps the cube's symmetry
  output_mean = .true.               ! each record is the mean since the last
  output_float32 = .true.
/

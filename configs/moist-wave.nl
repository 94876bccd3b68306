! DCMIP 2016 test 1: a baroclinic wave with Kessler's warm rain, sea fluxes and a boundary layer.
! At a size for a laptop.
&ctl_nl
  test_case = 'dcmip2016_test1'
  theta_hydrostatic_mode = .true.
  ne = 8                             ! columns about 420 km apart
  tstep = 1200                       ! s; shorten it on a finer mesh
  ndays = 12
  statefreq = 72                     ! steps between printed diagnostics
  moisture = 'moist'                 ! the first tracer is vapour
  dcmip16_prec_type = 0              ! Kessler; 1 is large-scale condensation
  dcmip16_pbl_type = 0               ! mixing up to 850 hPa; 1 is by height, -1 none
  qsize = 6                          ! vapour, cloud, rain, and the chemistry
  limiter_option = 9                 ! holds tracers within their neighbours' bounds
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
  output_varnames1 = 'ps', 'T', 'Q', 'Q2', 'precl', 'TMQ'
/
&isobar_nl
  nlev = 30
  output_float32 = .true.
/

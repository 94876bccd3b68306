! Parcels in the baroclinic wave, with the potential temperature and vorticity along their paths.
! Draw them: isobar plot movies/jw_baroclinic1.nc T --pressure 850 --tracks movies/parcels.nc
&ctl_nl
  test_case = 'jw_baroclinic'
  theta_hydrostatic_mode = .true.
  ne = 8                             ! columns about 420 km apart
  tstep = 1200                       ! s; shorten it on a finer mesh
  ndays = 9
  statefreq = 72                     ! steps between printed diagnostics
  u_perturb = 1                      ! m/s; 0 gives the steady state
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
  output_varnames1 = 'ps', 'T'
/
&isobar_nl
  nlev = 30
  output_float32 = .true.
  parcel_count = 2000                ! spread evenly by mass; or parcel_file = 'starts.csv'
  parcel_frequency = 6               ! steps between records
  parcel_varnames = 'Th', 'PV'
/

! Two days held close to a reanalysis, with a tracer in its winds. It needs era5.nc and topo.nc.
! They are those of the example `forecast`, but era5.nc must have records that span the run.
&ctl_nl
  ne = 16
  ndays = 2
  statefreq = 288
  qsize = 1
  limiter_option = 9
/
&analysis_nl
  output_timeunits = 2               ! hours
  output_frequency = 6
  output_varnames1 = 'PSL', 'u', 'miss', 'Q'
/
&isobar_nl
  nlev = 30
  initial_file = 'era5.nc'
  topography_file = 'topo.nc'
  data_files = 'era5.nc'
  define = 'tau = 6*hour', 'miss = T - data.T'
  forcing_u = '(data.u - u)/tau'
  forcing_v = '(data.v - v)/tau'
  forcing_T = '-miss/tau'
  initial_tracer(1) = '0'
  forcing_tracer(1) = 'if(distance(340*deg, 64*deg) < 500e3 and p < 500e2 and p > 200e2, 1e-9, 0)'
/

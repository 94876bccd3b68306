! Ten days from a reanalysis, over real ground. It needs era5.nc and topo.nc.
! The first has T, u, v and z on pressure levels; `cdo -f nc topo,global_0.5 topo.nc` makes the second.
&ctl_nl
  ne = 16
  ndays = 10
  statefreq = 288
/
&analysis_nl
  output_timeunits = 1               ! days
  output_frequency = 1
  output_varnames1 = 'PSL', 'geo', 'T', 'PV'
/
&isobar_nl
  nlev = 30
  initial_file = 'era5.nc'
  topography_file = 'topo.nc'
  output_vertical = 'pressure'
  output_levels1 = 300, 500, 850
  output_extrapolate = .true.
/

! A westerly wind over a mountain made of a formula, and the Rossby waves behind it.
&ctl_nl
  test_case = 'custom'
  ne = 8
  ndays = 15
  statefreq = 720
/
&analysis_nl
  output_timeunits = 1               ! days
  output_frequency = 1
  output_varnames1 = 'geos', 'PSL', 'geo', 'v', 'PV'
/
&isobar_nl
  nlev = 26
  define = 'U0 = 20', 'T0 = 288'
  surface_height = '2000*exp(-(distance(90*deg, 30*deg)/1500e3)^2)'
  initial_ps = 'p0*exp(-(U0*(rotation*radius + U0/2)*sin(lat)^2 + geos)/(R*T0))'
  initial_u = 'U0*cos(lat)'
  initial_T = 'T0'
  output_vertical = 'pressure'
  output_levels1 = 300, 700, 925
  output_extrapolate = .true.        ! 925 hPa goes on through the mountain
/

! A steady heat source on the equator, and the circulation of Gill (1980) that answers it.
&ctl_nl
  test_case = 'custom'
  ne = 8
  ndays = 20
  statefreq = 720
/
&analysis_nl
  output_timeunits = 1               ! days
  output_frequency = 5
  output_varnames1 = 'ps', 'u', 'v', 'omega', 'heating'
/
&isobar_nl
  nlev = 26
  define = 'T0 = max(200, 300*eta^0.19)',
           'heating = 2/day*exp(-((lon - pi)/(20*deg))^2 - (lat/(8*deg))^2)*sin(pi*eta)',
           'damping = 1/(5*day)'
  initial_T = 'T0'
  forcing_T = 'heating - damping*(T - T0)'
  forcing_u = '-damping*u'
  forcing_v = '-damping*v'
/

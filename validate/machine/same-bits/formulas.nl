! Every operation of formulas in the start, the forcing and the output; PSL, PV, extrapolation, zonal means and cells.
! weather.nc is four records of jw_baroclinic, on 8 by 6 points and 5 levels.
&ctl_nl
  test_case = 'custom'
  ne = 3
  tstep = 600
  nmax = 8
  qsize = 2
  moisture = 'moist'
  limiter_option = 9
/
&analysis_nl
  output_frequency = 4, 4, 2
  output_varnames1 = 'PSL', 'PV', 'all', 'front'
  output_varnames2 = 'u', 'T', 'geo', 'geo_i', 'Th', 'rho', 'flux', 'PSL'
  output_varnames3 = 'flux', 'geos'
/
&isobar_nl
  nlev = 11
  physics = 'held_suarez'
  perturbation = 0.1
  define = 'front = tanh((distance(time/hour, 0.5) - 4000e3)/1000e3)', 'flux = v*T',
           'all = if(u > 0 or T == 250, sqrt(abs(v)), atan(zeta*day)) + (p/p0)^(eta + 1.5) + floor(T/7)
                  + min(sin(u), cos(v), tan(Q)) + exp(-ln(Th)) + (div <= 0)'
  surface_height = '3000*exp(-(distance(1, 0.5)/2500e3)^2)'
  initial_ps = 'ps + 300*sin(2*lon)*cos(lat)^2'
  initial_u = '20*cos(lat)*(1.2 - eta)'
  initial_T = 'max(220, T - 0.0065*geo/g)'
  initial_tracer = '0.01*eta^3*cos(lat)^2', '1e5*abs(PV)'
  data_files = 'weather.nc'
  data_period = 0.07
  data_start = 0.03
  forcing_u = '(data.u - u)/day*data.ps/p0'
  forcing_v = '1e-5*front*cos(lat) + 1e-5*omega'
  forcing_T = '(all + data.T - T)/(20*day)'
  forcing_tracer = '1e-8*(1 + front)*eta', '-Q2/day'
  output_grid = 'native', 'zonal', 'zonal'
  output_vertical(2) = 'pressure'
  output_levels2 = 1050, 850, 500, 100
  output_extrapolate(2) = .true.
  output_mean(2) = .true.
  output_compression(3) = 1
/

! The forcing of held-suarez as formulas to change, with zonal means of the eddy fluxes.
&ctl_nl
  test_case = 'custom'               ! air at rest, with numerics that suit any mesh
  ne = 8
  ndays = 300
  statefreq = 720
/
&analysis_nl
  output_timeunits = 1               ! days
  output_frequency = 100
  output_varnames1 = 'u', 'v', 'T', 'UV', 'VT'
/
&isobar_nl
  nlev = 30
  perturbation = 0.01
  define = 'layer = max(0, (eta - 0.7)/0.3)',
           'drag = layer/day',
           'relaxation = (1/40 + (1/4 - 1/40)*layer*cos(lat)^4)/day',
           'Teq = max(200, (315 - 60*sin(lat)^2 - 10*cos(lat)^2*ln(p/p0))*(p/p0)^kappa)',
           'UV = u*v', 'VT = v*T'
  forcing_u = '-drag*u'
  forcing_v = '-drag*v'
  forcing_T = 'relaxation*(Teq - T)'
  output_grid = 'zonal'              ! the eddies' heat flux is then VT - v*T
  output_vertical = 'pressure'
  output_levels1 = 50, 100, 150, 200, 250, 300, 400, 500, 600, 700, 800, 850, 900
  output_mean = .true.
/

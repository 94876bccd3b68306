! A member of an ensemble: a steady jet in which noise alone starts the waves.
! Run it with --set perturbation_seed=1, 2, ... into a folder each, or by slurm/ensemble.sbatch.
&ctl_nl
  test_case = 'custom'
  ne = 8
  ndays = 30
  statefreq = 720
/
&analysis_nl
  output_timeunits = 1               ! days
  output_frequency = 2
  output_varnames1 = 'ps'
/
&isobar_nl
  nlev = 26
  ! The jet is in balance with this temperature, under an even surface pressure.
  define = 'shear = 15', 'height = -ln(eta)', 'bump = exp(-(height/2)^2)',
           'speed = 2*shear*height*bump', 'rise = 2*shear*(1 - height^2/2)*bump', 's = sin(lat)^2'
  initial_u = 'speed*sin(2*lat)^2'
  initial_T = 'max(210, 300*eta^0.19) - rise/R*(8/3*rotation*radius*(1 - cos(lat)^3)
               - 8/5*rotation*radius*(1 - cos(lat)^5) + 16*speed*(s^3/3 - s^4/4))'
  perturbation = 0.01                ! K
  perturbation_seed = 1
/

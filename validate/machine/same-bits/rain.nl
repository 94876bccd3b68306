! Kessler's rain, with more substeps in some columns than in others, and the boundary layer by height.
&ctl_nl
  test_case = 'dcmip2016_test2', theta_hydrostatic_mode = .true., moisture = 'wet'
  dcmip16_prec_type = 0, dcmip16_pbl_type = 1
  ne = 2, tstep = 1200, nmax = 6, statefreq = 2, rsplit = 2, vert_remap_q_alg = 10
  qsize = 3, limiter_option = 9, nu = 0
/
&analysis_nl
  output_frequency = 2, 6, interp_nlon = 16, interp_nlat = 8
  output_varnames1 = 'precl', 'TMQ', 'QFLX', 'Q3'
  output_varnames2 = 'precl', 'TMQ'
/
&isobar_nl
  nlev = 11
  initial_tracer = 'Q*(1.1 + 0.4*sin(lon))', '2e-3*eta*cos(lat)', 'max(0, 4e-3*eta*sin(2*lon)*cos(lat))'
  output_grid = 'native', 'latlon'
  output_mean(2) = .true.
/

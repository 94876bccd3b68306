! Timing case for a CPU: ne = 8, 72 levels, 10 tracers. HOMME reads this file too.
&ctl_nl
  nthreads = 1
  test_case = 'jw_baroclinic', u_perturb = 1
  topology = 'cube', ne = 8, cubed_sphere_map = 2
  theta_hydrostatic_mode = .true., theta_advect_form = 1, moisture = 'dry'
  integration = 'explicit', tstep_type = 5, tstep = 900, nmax = 48
  qsplit = 1, rsplit = 2, vert_remap_q_alg = 10
  qsize = 10, transport_alg = 0, limiter_option = 9
  hypervis_order = 2, hypervis_scaling = 3.0, hypervis_subcycle = 1
  nu = 3.4e-8, nu_div = 3.4e-8, nu_p = 3.4e-8, nu_q = 3.4e-8
  nu_top = 2.5e5, hypervis_subcycle_tom = 1
  se_ftype = 0
  statefreq = 999999, disable_diagnostics = .true.
/
&vert_nl
  vfile_mid = '../../data/vcoord/hybrid-72-mid.ascii'
  vfile_int = '../../data/vcoord/hybrid-72-int.ascii'
/
&analysis_nl
  output_frequency = 0
/

! Timing case for a CPU: ne = 8, 72 levels, 40 tracers, semi-Lagrangian. HOMME reads this file too.
&ctl_nl
  nthreads = 1
  test_case = 'jw_baroclinic', u_perturb = 1
  topology = 'cube', ne = 8, cubed_sphere_map = 2
  theta_hydrostatic_mode = .true., theta_advect_form = 1, moisture = 'dry'
  integration = 'explicit', tstep_type = 5, tstep = 900, nmax = 48
  qsplit = -1, rsplit = -1, dt_tracer_factor = 6, dt_remap_factor = 2, vert_remap_q_alg = 10
  qsize = 40, transport_alg = 12, limiter_option = 9
  semi_lagrange_cdr_alg = 3, semi_lagrange_hv_q = 1, hypervis_subcycle_q = 6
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

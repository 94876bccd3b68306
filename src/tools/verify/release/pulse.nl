! Triangles, with the step and the viscosity that the mesh gives.
&ctl_nl
  test_case = 'pressure_pulse', theta_hydrostatic_mode = .true.
  topology = 'icosahedral', ne = 1, nmax = 4, rsplit = 1
/
&analysis_nl output_frequency = 0 /
&isobar_nl nlev = 11, pulse_width = 0.3 /

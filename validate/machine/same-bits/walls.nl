! Triangles between free-slip walls.
&ctl_nl
  test_case = 'taylor_green', theta_hydrostatic_mode = .true.
  mesh_file = '../../../data/meshes/square.msh', nmax = 2, statefreq = 1, tstep_type = 1
  rsplit = 1, vert_remap_q_alg = 10
/
&analysis_nl interp_nlon = 16, interp_nlat = 8 /
&isobar_nl nlev = 11, mesh_scale = 1e7, parcel_count = 100, parcel_frequency = 1 /

muster_add_test(bvh SOURCES test_bvh.c)
muster_add_test(weight_solver SOURCES test_weight_solver.c)
muster_add_test(topology SOURCES test_topology.c)
muster_add_test(remeshing SOURCES test_remeshing.c)

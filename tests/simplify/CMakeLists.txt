muster_add_test(simplify SOURCES test_simplify.c simplified.c LABELS threads)
muster_add_test(simplify_properties SOURCES test_properties.c simplified.c)
muster_add_test(simplify_against_meshoptimizer SOURCES test_against_meshoptimizer.c LABELS slow)

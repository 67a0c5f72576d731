muster_add_test(texture_sampler SOURCES test_sampler.c)

muster_add_test(texture_sampler SOURCES test_sampler.c)
muster_add_test(raster SOURCES test_raster.c)

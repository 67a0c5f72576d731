muster_add_test(model SOURCES test_model.c)

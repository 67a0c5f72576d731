muster_add_test(model SOURCES test_model.c)
muster_add_test(name_match SOURCES test_name_match.c)
muster_add_test(memory_files SOURCES test_memory_files.c)

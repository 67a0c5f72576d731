muster_add_test(base SOURCES test_base.c LABELS threads)
muster_add_test(files_and_text SOURCES test_support.c)
muster_add_script_test(command_line test_command_line.py)
muster_add_test(hash SOURCES test_hash.c)

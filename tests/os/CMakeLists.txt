nomen_test(os_test SOURCES file_test.cc program_test.cc)

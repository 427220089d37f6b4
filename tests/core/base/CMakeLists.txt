nomen_test(base_test SOURCES base_test.cc text_test.cc)

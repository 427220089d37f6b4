nomen_test(list_test SOURCES list_test.cc)

nomen_test(symmetric_test SOURCES symmetric_test.cc)

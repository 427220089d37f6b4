nomen_test(identity_test SOURCES period_test.cc)

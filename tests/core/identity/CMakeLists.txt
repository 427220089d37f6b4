nomen_test(identity_test SOURCES identity_test.cc period_test.cc)

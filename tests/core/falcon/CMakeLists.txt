nomen_test(falcon_test SOURCES falcon_test.cc PRIVATE nomen_test_lattice)

nomen_test(ring_test SOURCES ring_test.cc PRIVATE nomen_test_lattice)

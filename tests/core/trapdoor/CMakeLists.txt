nomen_test(trapdoor_test SOURCES moments_test.cc trapdoor_test.cc PRIVATE nomen_test_lattice)

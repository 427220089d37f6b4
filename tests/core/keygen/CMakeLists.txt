nomen_test(keygen_test SOURCES keygen_test.cc PRIVATE nomen_keygen nomen_test_lattice)

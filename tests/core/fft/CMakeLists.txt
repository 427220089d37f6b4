nomen_test(fft_test SOURCES fft_test.cc PRIVATE nomen_test_lattice)

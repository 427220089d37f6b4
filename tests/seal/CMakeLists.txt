nomen_test(seal_test SOURCES seal_test.cc PRIVATE nomen_seal)

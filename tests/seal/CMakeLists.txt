nomen_test(seal_test SOURCES seal_test.cc secrets_test.cc PRIVATE nomen_seal)

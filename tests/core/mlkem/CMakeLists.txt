nomen_test(mlkem_test SOURCES arithmetic_test.cc mlkem_test.cc)

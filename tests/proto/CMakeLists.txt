nomen_test(status_test SOURCES status_test.cc PRIVATE nomen_proto_status)

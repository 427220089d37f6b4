nomen_test(cli_test SOURCES commands_test.cc output_test.cc shell.cc streams_test.cc
  PRIVATE nomen_test_authority_keys nomen_test_daemon nomen_test_messages)
add_dependencies(cli_test nomen nomend)

nomen_test(cli_test SOURCES commands_test.cc forgery_test.cc output_test.cc shell.cc streams_test.cc
  PRIVATE nomen_keyring nomen_test_authority_keys nomen_test_daemon nomen_test_messages)
nomen_test(cli_network_test SOURCES network_test.cc shell.cc
  PRIVATE nomen_proto nomen_test_authority_keys nomen_test_daemon nomen_tls)
add_dependencies(cli_network_test nomen)
add_dependencies(cli_test nomen nomend)
nomen_python_test(documents_test)
nomen_python_test(admin_test)
nomen_python_test(audit_test)
nomen_python_test(messages_test)
nomen_python_test(signatures_test)
nomen_python_test(keyring_seal_test)
nomen_python_test(lifecycle_test)
nomen_python_test(sharing_test)

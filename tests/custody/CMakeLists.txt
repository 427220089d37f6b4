nomen_test(backup_format_test SOURCES backup_format_test.cc
  PRIVATE nomen_backup nomen_test_authority_keys)
foreach(name backup crash seals secrets)
  nomen_python_test(${name}_test)
endforeach()

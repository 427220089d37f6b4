nomen_test(store_test
  SOURCES contract_test.cc database.cc postgres_test.cc query_test.cc upkeep_test.cc
  PRIVATE nomen_store nomen_test_postgres)

nomen_python_test(faults_test)
nomen_python_test(replicas_test)

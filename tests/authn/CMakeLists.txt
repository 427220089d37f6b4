nomen_test(authn_test SOURCES admit_test.cc prover_test.cc verifier_test.cc
  PRIVATE nomen_authn nomen_authn_common nomen_prover nomen_test_site)
target_compile_definitions(authn_test PRIVATE NOMEN_PYTHON="${NOMEN_PYTHON}")

nomen_python_test(certificate_test)
nomen_python_test(provider_test)
nomen_python_test(token_test)

nomen_test(trust_test SOURCES bundle_test.cc invite_test.cc protocol_test.cc revocations_test.cc
  PRIVATE nomen_test_authority_keys)

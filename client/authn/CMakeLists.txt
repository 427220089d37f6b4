# It links libcurl, so `nomen` has it in its online module.
nomen_library(nomen_prover SOURCES certificate.cc device_flow.cc prover.cc token.cc
  PUBLIC nomen_os PRIVATE nomen_authn_common)

target_sources(nomen_core PRIVATE kem.cc master_key.cc params.cc scheme.cc)

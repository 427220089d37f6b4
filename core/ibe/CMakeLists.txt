target_sources(nomen_core PRIVATE extractor.cc kem.cc master_key.cc params.cc scheme.cc)

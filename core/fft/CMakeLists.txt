target_sources(nomen_core PRIVATE ntt.cc)
nomen_exact_sources(nomen_core spectrum.cc)

target_sources(nomen_core PRIVATE basis.cc)
nomen_exact_sources(nomen_core trapdoor.cc tree.cc)

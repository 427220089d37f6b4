target_sources(nomen_core PRIVATE period.cc)

target_sources(nomen_core PRIVATE encoding.cc falcon.cc)

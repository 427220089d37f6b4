target_sources(nomen_core PRIVATE mlkem.cc pke.cc poly.cc)

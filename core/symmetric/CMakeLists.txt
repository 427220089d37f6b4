target_sources(nomen_core PRIVATE aead.cc aes_ctr.cc hash.cc random.cc sha3.cc)

target_sources(nomen_core PRIVATE aead.cc aes_ctr.cc hash.cc random.cc running_hash.cc sha3.cc)

target_sources(nomen_core PRIVATE encrypt.cc header.cc message.cc payload.cc signer.cc)

nomen_library(nomen_authn SOURCES certificate_authority.cc issuer.cc key_cache.cc key_set.cc
                                  patterns.cc verifier.cc
  PUBLIC nomen_core PRIVATE nomen_authn_common)

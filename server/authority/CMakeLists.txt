# It uses the store's interface, which is headers alone, and links no database.
nomen_library(nomen_authority
  SOURCES audit.cc authority.cc context.cc create.cc edition.cc enrol.cc extract.cc health.cc
          invite.cc issue.cc policy.cc publish.cc vault.cc
  PUBLIC nomen_seal nomen_tls
  PRIVATE nomen_keygen)

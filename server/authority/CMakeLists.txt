# It uses the store's interface, and links no database.
nomen_library(nomen_authority
  SOURCES audit.cc authority.cc context.cc create.cc edition.cc enrol.cc extract.cc health.cc
          invite.cc issue.cc policy.cc publish.cc vault.cc
  PUBLIC nomen_seal nomen_store_interface nomen_tls
  PRIVATE nomen_keygen)

nomen_library(nomen_audit
  SOURCES archive.cc archive_file.cc chain.cc pages.cc read.cc record.cc verify.cc
  PUBLIC nomen_authority)

nomen_library(nomen_admin
  SOURCES acts.cc audit.cc listing.cc messages.cc status.cc
  PUBLIC nomen_audit nomen_proto)

nomen_library(nomen_profile SOURCES code_only.cc cpu_profile.cc
  PUBLIC nomen_core PRIVATE nomen_os ${CMAKE_DL_LIBS})

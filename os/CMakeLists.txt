nomen_library(nomen_os SOURCES file.cc program.cc PUBLIC nomen_core)

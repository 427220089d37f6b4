find_package(CLI11 2 REQUIRED)

nomen_library(nomen_command_line SOURCES arguments.cc run.cc
  PUBLIC nomen_os PRIVATE CLI11::CLI11)

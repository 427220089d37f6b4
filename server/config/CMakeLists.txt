find_package(tomlplusplus 3 REQUIRED)

nomen_library(nomen_config SOURCES config.cc edit.cc first_text.cc table.cc
  PUBLIC nomen_os
  PRIVATE tomlplusplus::tomlplusplus)

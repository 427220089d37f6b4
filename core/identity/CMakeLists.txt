find_library(NOMEN_IDN2_LIBRARY idn2 REQUIRED)

target_sources(nomen_core PRIVATE
  characters.cc domain.cc identity.cc period.cc plain.cc spelling.cc unicode.cc)
target_link_libraries(nomen_core PRIVATE ${NOMEN_IDN2_LIBRARY} ${NOMEN_UNISTRING_LIBRARY})

nomen_test(ibe_test SOURCES kem_test.cc master_key_test.cc PRIVATE nomen_test_lattice)

add_test(NAME extraction_follows_its_document COMMAND ${NOMEN_PYTHON}
  ${CMAKE_CURRENT_SOURCE_DIR}/extraction_reference.py
  ${PROJECT_SOURCE_DIR}/tests/vectors/extraction.json)

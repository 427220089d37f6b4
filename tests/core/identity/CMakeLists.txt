nomen_test(identity_test SOURCES identity_test.cc period_test.cc spelling_test.cc
  PRIVATE ${NOMEN_UNISTRING_LIBRARY})

# Debian's own interpreter, since the generator needs the Unicode version of Python 3.11.
find_program(NOMEN_UNICODE_PYTHON NAMES python3.11 python3 HINTS /usr/bin REQUIRED)
add_test(NAME unicode_tables_are_generated
  COMMAND ${NOMEN_UNICODE_PYTHON} scripts/generate/unicode_tables.py
    --check core/identity/unicode_tables.inc
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
set_tests_properties(unicode_tables_are_generated PROPERTIES SKIP_RETURN_CODE 77)

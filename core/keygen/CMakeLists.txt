find_library(NOMEN_NTL_LIBRARY ntl REQUIRED)
find_library(NOMEN_GMP_LIBRARY gmp REQUIRED)

nomen_library(nomen_keygen SOURCES keygen.cc
  PUBLIC nomen_core PRIVATE ${NOMEN_NTL_LIBRARY} ${NOMEN_GMP_LIBRARY})
nomen_exact_sources(nomen_keygen ntru_solve.cc short_pair.cc)

find_package(OpenSSL 3.0 REQUIRED COMPONENTS Crypto)

nomen_library(nomen_tls SOURCES certificates.cc PUBLIC nomen_core PRIVATE OpenSSL::Crypto)

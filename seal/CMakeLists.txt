nomen_library(nomen_seal SOURCES box.cc key_file.cc seal.cc PUBLIC nomen_os)

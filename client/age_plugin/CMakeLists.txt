nomen_library(nomen_age_recipient SOURCES recipient.cc PUBLIC nomen_core)

# Like nomen, it loads the network's libraries only when it needs them.
nomen_program(age-plugin-nomen
  SOURCES base64.cc connection.cc main.cc unwrap.cc wrap.cc ../cli/module.cc
  PRIVATE nomen_age_recipient nomen_agent nomen_os ${CMAKE_DL_LIBS})
add_dependencies(age-plugin-nomen nomen_online_module)

find_package(nlohmann_json REQUIRED)

# It must not link nomen_online or nomen_client: see module.h.
nomen_program(nomen
  SOURCES
    console.cc
    context.cc
    input.cc
    keyring_commands.cc
    main.cc
    message_commands.cc
    module.cc
    output.cc
    read_ahead.cc
    recipients.cc
    report.cc
    status_command.cc
    write_behind.cc
  PRIVATE nomen_agent nomen_os nomen_command_line nlohmann_json::nlohmann_json
    ${NOMEN_UNISTRING_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(nomen nomen_online_module)
nomen_documents(nomen 1)

find_package(nlohmann_json REQUIRED)
find_package(spdlog REQUIRED)

nomen_program(nomend
  SOURCES
    admin.cc
    context.cc
    init.cc
    json_log.cc
    main.cc
    output.cc
    serve.cc
    state_directory.cc
  PRIVATE nomen_config nomen_proto_status nomen_rpc nomen_store nomen_command_line
          nlohmann_json::nlohmann_json spdlog::spdlog)
nomen_documents(nomend 8)

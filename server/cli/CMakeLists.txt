find_package(nlohmann_json REQUIRED)
find_package(OpenSSL 3.0 REQUIRED COMPONENTS Crypto)
find_package(spdlog REQUIRED)

nomen_program(nomend
  SOURCES
    admin.cc
    admin_client.cc
    context.cc
    init.cc
    json_log.cc
    main.cc
    output.cc
    remote.cc
    serve.cc
    state_directory.cc
  PRIVATE nomen_config nomen_proto_status nomen_rpc nomen_store nomen_command_line
          nlohmann_json::nlohmann_json OpenSSL::Crypto spdlog::spdlog)
nomen_documents(nomend 8)

find_package(nlohmann_json REQUIRED)
find_package(OpenSSL 3.0 REQUIRED COMPONENTS Crypto)
find_package(spdlog REQUIRED)

nomen_program(nomend
  SOURCES
    admin.cc
    admin_client.cc
    backup.cc
    backup_file.cc
    context.cc
    direct.cc
    init.cc
    json_log.cc
    main.cc
    new_seal.cc
    output.cc
    remote.cc
    reseal.cc
    restore.cc
    seals.cc
    serve.cc
    state_directory.cc
    unseal.cc
  PRIVATE nomen_config nomen_proto_status nomen_rpc nomen_store nomen_command_line
          nlohmann_json::nlohmann_json OpenSSL::Crypto spdlog::spdlog)
nomen_documents(nomend 8)

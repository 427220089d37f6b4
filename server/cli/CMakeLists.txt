find_package(nlohmann_json REQUIRED)
find_package(OpenSSL 3.0 REQUIRED COMPONENTS Crypto)
find_package(spdlog REQUIRED)

nomen_program(nomend
  SOURCES
    admin.cc
    admin_client.cc
    audit.cc
    audit_archive.cc
    audit_verify.cc
    backup.cc
    backup_file.cc
    context.cc
    direct.cc
    generations.cc
    grant.cc
    init.cc
    invite.cc
    json_log.cc
    list.cc
    main.cc
    names.cc
    new_seal.cc
    output.cc
    remote.cc
    report.cc
    reseal.cc
    restore.cc
    revoke.cc
    seals.cc
    serve.cc
    state_directory.cc
    unseal.cc
  PRIVATE nomen_admin nomen_config nomen_proto_status nomen_rpc nomen_store nomen_command_line
          nlohmann_json::nlohmann_json OpenSSL::Crypto spdlog::spdlog)
nomen_documents(nomend 8)

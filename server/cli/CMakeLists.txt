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
    daemon.cc
    direct.cc
    generations.cc
    grant.cc
    init.cc
    invite.cc
    json_log.cc
    list.cc
    main.cc
    monitor.cc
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
    setup.cc
    state_directory.cc
    supervisor.cc
    unseal.cc
  PRIVATE nomen_admin nomen_authn nomen_authn_common nomen_command_line nomen_config
          nomen_proto_status nomen_rpc nomen_store
          nlohmann_json::nlohmann_json OpenSSL::Crypto spdlog::spdlog)
nomen_documents(nomend 8)

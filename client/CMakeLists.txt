add_subdirectory(keyring)
add_subdirectory(rpc)
add_subdirectory(cli)

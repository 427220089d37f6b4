add_subdirectory(keyring)
add_subdirectory(authn)
add_subdirectory(rpc)
add_subdirectory(cli)

foreach(folder store tls authority authn audit backup config profile rpc cli)
  add_subdirectory(${folder})
endforeach()

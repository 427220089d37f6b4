foreach(folder store tls authority authn backup config profile rpc cli)
  add_subdirectory(${folder})
endforeach()

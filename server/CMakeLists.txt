foreach(folder store tls authority authn audit admin backup config metrics profile rpc cli)
  add_subdirectory(${folder})
endforeach()

foreach(folder store tls authority authn config profile rpc cli)
  add_subdirectory(${folder})
endforeach()

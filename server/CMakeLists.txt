foreach(folder store tls authority config profile rpc cli)
  add_subdirectory(${folder})
endforeach()

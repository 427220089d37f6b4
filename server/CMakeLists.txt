foreach(folder store tls authority config rpc cli)
  add_subdirectory(${folder})
endforeach()

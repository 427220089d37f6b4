find_package(CLI11 2 REQUIRED)

nomen_library(nomen_command_line SOURCES arguments.cc completion.cc manual.cc run.cc
  PUBLIC nomen_os PRIVATE CLI11::CLI11)

# nomen_documents(PROGRAM SECTION) has a program write its manual page and completion scripts into
# share/, where a prefix has them.
function(nomen_documents program section)
  if(CMAKE_CROSSCOMPILING)
    return()
  endif()
  set(share "${PROJECT_BINARY_DIR}/share")
  file(MAKE_DIRECTORY "${share}/man/man${section}" "${share}/bash-completion/completions"
    "${share}/zsh/site-functions" "${share}/fish/vendor_completions.d")
  add_custom_command(TARGET ${program} POST_BUILD WORKING_DIRECTORY "${share}"
    COMMAND ${program} man > man/man${section}/${program}.${section}
    COMMAND ${program} completion bash > bash-completion/completions/${program}
    COMMAND ${program} completion zsh > zsh/site-functions/_${program}
    COMMAND ${program} completion fish > fish/vendor_completions.d/${program}.fish)
endfunction()

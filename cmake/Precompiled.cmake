# Much of the time to compile a file goes on other people's headers, so those are compiled once.
# scripts/lint reads each file without them, which shows a missing #include. To build without, set
# CMAKE_DISABLE_PRECOMPILE_HEADERS.

set(NOMEN_STANDARD_HEADERS <algorithm> <array> <atomic> <chrono> <condition_variable> <filesystem>
  <functional> <map> <memory> <mutex> <optional> <set> <span> <string> <thread> <variant> <vector>)

# A compiler takes a precompiled header only with the options that it was made with. These two would
# otherwise differ between programs and libraries, and with the libraries that they link.
set(NOMEN_COMMON_OPTIONS -fPIC -pthread)

# nomen_precompile(NAME header...) makes the target NAME. Targets that follow it, in this directory
# and below, start from its headers.
macro(nomen_precompile name)
  file(CONFIGURE OUTPUT ${name}.cc CONTENT "")
  add_library(${name} OBJECT "${CMAKE_CURRENT_BINARY_DIR}/${name}.cc")
  nomen_configure(${name})
  target_compile_options(${name} PRIVATE ${NOMEN_COMMON_OPTIONS})
  target_precompile_headers(${name} PRIVATE ${NOMEN_STANDARD_HEADERS} ${ARGN})
  set(NOMEN_PRECOMPILED ${name})
endmacro()

function(nomen_use_precompiled target)
  if(NOMEN_PRECOMPILED AND NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_compile_options(${target} PRIVATE ${NOMEN_COMMON_OPTIONS})
    target_precompile_headers(${target} REUSE_FROM ${NOMEN_PRECOMPILED})
  endif()
endfunction()

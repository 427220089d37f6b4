cmake_minimum_required(VERSION 3.25)
project(nomen VERSION 0.1.0 LANGUAGES C CXX)

option(NOMEN_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(NOMEN_BUILD_PROFILING "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(NOMEN_WERROR "Treat compiler warnings as errors" OFF)
option(NOMEN_CORE_ONLY "Build only nomen::core and its tests, without NTL, GMP, gRPC or SQL" OFF)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(Targets)

add_subdirectory(core)
# Not for the core, whose files differ in their options.
nomen_precompile(nomen_standard_headers)
add_subdirectory(os)
if(NOT NOMEN_CORE_ONLY)
  add_subdirectory(command_line)
  add_subdirectory(seal)
  add_subdirectory(http)
  add_subdirectory(authn)
  add_subdirectory(proto)
  add_subdirectory(server)
  add_subdirectory(client)

  # nomen finds its module at ../lib, whatever this system calls that folder.
  install(TARGETS nomend nomen age-plugin-nomen RUNTIME DESTINATION bin)
  install(TARGETS nomen_online_module LIBRARY DESTINATION lib)
  install(DIRECTORY "${PROJECT_BINARY_DIR}/share" DESTINATION . OPTIONAL)
endif()

if(NOMEN_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(NOMEN_BUILD_PROFILING AND NOT NOMEN_CORE_ONLY)
  add_subdirectory(profiling)
endif()

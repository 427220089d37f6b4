cmake_minimum_required(VERSION 3.25)
project(nomen VERSION 0.1.0 LANGUAGES C CXX)

option(NOMEN_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(NOMEN_BUILD_PROFILING "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(NOMEN_WERROR "Treat compiler warnings as errors" OFF)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(Targets)

add_subdirectory(core)
add_subdirectory(os)
add_subdirectory(seal)
add_subdirectory(proto)
add_subdirectory(server)
add_subdirectory(client)

if(NOMEN_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(NOMEN_BUILD_PROFILING)
  add_subdirectory(profiling)
endif()

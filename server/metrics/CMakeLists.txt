pkg_check_modules(PrometheusCore REQUIRED IMPORTED_TARGET prometheus-cpp-core)
find_library(NOMEN_CIVETWEB civetweb REQUIRED)

nomen_library(nomen_metrics SOURCES exposition.cc http_port.cc traffic.cc
  PUBLIC nomen_os
  PRIVATE PkgConfig::PrometheusCore "${NOMEN_CIVETWEB}")

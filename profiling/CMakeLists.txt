find_package(benchmark REQUIRED)

nomen_program(nomen-bench SOURCES bench.cc PRIVATE nomen_keygen benchmark::benchmark)

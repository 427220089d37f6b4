// Our workloads under Google Benchmark, whose flags apply. NOMEN_SIMD chooses the kernels.

#include <benchmark/benchmark.h>

#include <memory>
#include <string>

#include "nomen/version.h"
#include "profiling/workloads/workload.h"

namespace nomen::profiling {
namespace {

void Repeat(benchmark::State& state, const Catalogue::mapped_type& prepare) {
  const std::unique_ptr<Workload> workload = prepare();
  const auto items = static_cast<benchmark::IterationCount>(workload->items());
  while (state.KeepRunningBatch(items)) workload->Run();
  if (!workload->Check()) state.SkipWithError("a result was wrong");
}

// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): the library keeps what it registers.
void RegisterAll() {
  for (const auto& [name, prepare] : NomenWorkloads()) {
    benchmark::RegisterBenchmark(name.c_str(), Repeat, prepare)
        ->Unit(name.starts_with("keygen") ? benchmark::kMillisecond : benchmark::kMicrosecond);
  }
}

}  // namespace
}  // namespace nomen::profiling

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::AddCustomContext("simd", std::string(nomen::profiling::Must(nomen::SimdTarget())));
  nomen::profiling::RegisterAll();
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)

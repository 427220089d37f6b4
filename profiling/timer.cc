// nomen-timer: times workloads on request, so that a script can alternate them with a peer's.
//
// Each line of input is "NAME MICROSECONDS". The timer repeats that workload for about so long, and
// at least once, checks the last result, and prints one line: the nanoseconds per item of each run.
// Instead, --list prints the names, and --targets the values of NOMEN_SIMD that can run here.

#include <chrono>
#include <iostream>
#include <string_view>
#include <vector>

#include "core/base/check.h"
#include "core/simd/backend.h"
#include "nomen/version.h"
#include "profiling/workloads/workload.h"

namespace nomen::profiling {
namespace {

using Clock = std::chrono::steady_clock;

std::vector<std::chrono::nanoseconds> Sample(Workload& workload, Clock::duration budget) {
  std::vector<std::chrono::nanoseconds> samples;
  const Clock::time_point end = Clock::now() + budget;
  while (true) {
    const Clock::time_point before = Clock::now();
    workload.Run();
    const Clock::time_point after = Clock::now();
    samples.push_back(after - before);
    if (after >= end) return samples;
  }
}

Status Answer(const Catalogue& catalogue) {
  NOMEN_TRY(SimdTarget());
  std::map<std::string, std::unique_ptr<Workload>> prepared;
  std::string name;
  uint32_t microseconds = 0;
  while (std::cin >> name) {
    if (!catalogue.contains(name) || !(std::cin >> microseconds)) {
      return Error(Code::kInvalidInput, "expected NAME MICROSECONDS", "--list prints the names");
    }
    std::unique_ptr<Workload>& workload = prepared[name];
    if (workload == nullptr) workload = catalogue.at(name)();
    const auto samples = Sample(*workload, std::chrono::microseconds(microseconds));
    if (!workload->Check()) return Error(Code::kFailed, name + " gave a wrong result");
    std::string line;
    for (const auto sample : samples)
      line += std::to_string((sample / workload->items()).count()) + ' ';
    std::cout << line << '\n' << std::flush;
  }
  return {};
}

Status Main(const std::vector<std::string_view>& arguments) {
  Catalogue catalogue = NomenWorkloads();
  catalogue.merge(RsaWorkloads());
  if (arguments.empty()) return Answer(catalogue);
  if (arguments.size() == 1 && arguments[0] == "--list") {
    for (const auto& entry : catalogue) std::cout << entry.first << '\n';
  } else if (arguments.size() == 1 && arguments[0] == "--targets") {
    for (const simd::Backend* each : simd::Available()) std::cout << simd::NameOf(*each) << '\n';
  } else {
    return Error(Code::kInvalidInput, "usage: nomen-timer [--list | --targets]");
  }
  return {};
}

}  // namespace
}  // namespace nomen::profiling

int main(int argc, char** argv) {
  const nomen::Status status = nomen::profiling::Main({argv + 1, argv + argc});
  return status.ok() ? 0 : nomen::os::Report("nomen-timer", status.error());
}

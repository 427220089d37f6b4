// nomen-profiled: runs one workload under a gperftools profiler, which it starts only once the keys
// are made. profiling/profile preloads the library, so that building needs none of gperftools.

#include <dlfcn.h>

#include <charconv>
#include <chrono>
#include <string>
#include <vector>

#include "core/base/check.h"
#include "nomen/version.h"
#include "profiling/workloads/workload.h"

namespace nomen::profiling {
namespace {

template <typename Function>
Result<Function*> Preloaded(const std::string& name) {
  void* const found = dlsym(RTLD_DEFAULT, name.c_str());
  if (found != nullptr) return reinterpret_cast<Function*>(found);
  return Error(Code::kFailed, "no preloaded library has " + name, "run profiling/profile");
}

void Repeat(Workload& workload, std::chrono::seconds time) {
  const auto end = std::chrono::steady_clock::now() + time;
  while (std::chrono::steady_clock::now() < end) workload.Run();
}

Status ProfileCpu(Workload& workload, std::chrono::seconds time, const std::string& file) {
  NOMEN_ASSIGN(const auto start, Preloaded<int(const char*)>("ProfilerStart"));
  NOMEN_ASSIGN(const auto stop, Preloaded<void()>("ProfilerStop"));
  if (start(file.c_str()) == 0) return Error(Code::kFailed, "cannot profile into " + file);
  Repeat(workload, time);
  stop();
  return {};
}

Status ProfileHeap(Workload& workload, std::chrono::seconds time, const std::string& prefix) {
  NOMEN_ASSIGN(const auto start, Preloaded<void(const char*)>("HeapProfilerStart"));
  NOMEN_ASSIGN(const auto dump, Preloaded<void(const char*)>("HeapProfilerDump"));
  NOMEN_ASSIGN(const auto stop, Preloaded<void()>("HeapProfilerStop"));
  start(prefix.c_str());
  Repeat(workload, time);
  dump("done");
  stop();
  return {};
}

Status Main(const std::vector<std::string>& arguments) {
  const Error usage(Code::kInvalidInput, "usage: nomen-profiled cpu|heap WORKLOAD SECONDS FILE");
  if (arguments.size() != 4 || (arguments[0] != "cpu" && arguments[0] != "heap")) return usage;
  const Catalogue catalogue = NomenWorkloads();
  const auto prepare = catalogue.find(arguments[1]);
  if (prepare == catalogue.end()) {
    return Error(Code::kInvalidInput, "there is no workload " + arguments[1],
                 "`nomen-bench --benchmark_list_tests` prints the names");
  }
  uint16_t seconds = 0;
  const char* const end = arguments[2].data() + arguments[2].size();
  if (std::from_chars(arguments[2].data(), end, seconds).ptr != end || seconds == 0) return usage;
  NOMEN_TRY(SimdTarget());

  const std::unique_ptr<Workload> workload = prepare->second();
  const auto profile = arguments[0] == "cpu" ? ProfileCpu : ProfileHeap;
  NOMEN_TRY(profile(*workload, std::chrono::seconds(seconds), arguments[3]));
  if (!workload->Check()) return Error(Code::kFailed, arguments[1] + " gave a wrong result");
  return {};
}

}  // namespace
}  // namespace nomen::profiling

int main(int argc, char** argv) {
  const nomen::Status status = nomen::profiling::Main({argv + 1, argv + argc});
  return status.ok() ? 0 : nomen::os::Report("nomen-profiled", status.error());
}

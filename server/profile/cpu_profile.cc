#include "server/profile/cpu_profile.h"

#include <dlfcn.h>
#include <sys/mman.h>

#include <mutex>
#include <string>
#include <thread>

#include "core/base/check.h"
#include "os/file.h"
#include "server/profile/code_only.h"

namespace nomen::profile {
namespace {

constexpr const char* kLibrary = "libprofiler.so.0";
constexpr const char* kFileName = "the profile";
constexpr size_t kMaxSize = size_t{16} << 20;

struct Profiler {
  int (*start)(const char* path);
  void (*stop)();
};

// It is never unloaded, since its signal handler stays installed.
Result<Profiler> Load() {
  if (void* const library = dlopen(kLibrary, RTLD_NOW | RTLD_LOCAL)) {
    const Profiler found = {reinterpret_cast<int (*)(const char*)>(dlsym(library, "ProfilerStart")),
                            reinterpret_cast<void (*)()>(dlsym(library, "ProfilerStop"))};
    if (found.start != nullptr && found.stop != nullptr) return found;
  }
  return Error(Code::kFailed, "the daemon cannot load " + std::string(kLibrary),
               "install gperftools (libgoogle-perftools4 on Debian); no restart is needed");
}

Status Wait(std::chrono::seconds duration, const std::function<bool()>& abandoned) {
  constexpr std::chrono::milliseconds kStep(50);
  const auto end = std::chrono::steady_clock::now() + duration;
  while (std::chrono::steady_clock::now() < end) {
    if (abandoned()) return Error(Code::kUnavailable, "the profile was abandoned");
    std::this_thread::sleep_for(kStep);
  }
  return {};
}

}  // namespace

Result<Bytes> TakeCpuProfile(std::chrono::seconds duration, const std::function<Status()>& permit,
                             const std::function<bool()>& abandoned) {
  if (duration < std::chrono::seconds(1) || duration > kMaxDuration) {
    return Error(Code::kInvalidInput, "a profile lasts from 1 second to " +
                                          std::to_string(kMaxDuration.count()) + " minutes");
  }
  static std::mutex one_at_a_time;  // The process has one profiling timer.
  const std::unique_lock turn(one_at_a_time, std::try_to_lock);
  if (!turn.owns_lock()) {
    return Error(Code::kOverloaded, "another profile is being taken", "wait for it to end");
  }
  NOMEN_ASSIGN(const Profiler profiler, Load());
  // The samples must not reach a disk before they are filtered. A process may open its own
  // descriptors through /proc even when it is not dumpable.
  const os::Descriptor memory(memfd_create("profile", MFD_CLOEXEC));
  if (!memory.valid()) return os::SystemError("create", kFileName);
  const std::string path = "/proc/self/fd/" + std::to_string(memory.get());

  NOMEN_TRY(permit());
  if (profiler.start(path.c_str()) == 0) return Error(Code::kFailed, "gperftools did not start");
  const Status waited = Wait(duration, abandoned);
  profiler.stop();
  if (!waited.ok()) return waited.error();

  const Result<SecretBytes> raw = os::ReadAll(memory.get(), kFileName, kMaxSize);
  if (!raw.ok()) return Error(Code::kFailed, raw.error().message, "take a shorter one");
  return KeepCodeOnly(raw->Expose());
}

}  // namespace nomen::profile

// nomen-key-size: prints, for each parameter set, the resident bytes that an expanded master key
// adds to a process. That counts the heap and the locked pages alike.

#include <malloc.h>
#include <unistd.h>

#include <fstream>
#include <iostream>
#include <vector>

#include "core/base/check.h"
#include "core/keygen/keygen.h"
#include "profiling/workloads/workload.h"

namespace nomen::profiling {
namespace {

size_t ResidentBytes() {
  malloc_trim(0);  // Otherwise new keys could hide in pages that earlier work has freed.
  std::ifstream statm("/proc/self/statm");
  size_t mapped = 0;
  size_t resident = 0;
  NOMEN_CHECK(statm >> mapped >> resident);
  return resident * static_cast<size_t>(getpagesize());
}

size_t BytesPerKey(const ibe::Params& params) {
  constexpr size_t kCopies = 64;
  const SecretBytes secret = Must(GenerateMasterKey(params, SystemRandom())).Serialize();
  std::vector<ibe::MasterKey> keys;
  const size_t before = ResidentBytes();
  while (keys.size() < kCopies) keys.push_back(Must(ibe::MasterKey::Parse(secret.Expose())));
  return (ResidentBytes() - before) / kCopies;
}

}  // namespace
}  // namespace nomen::profiling

int main() {
  for (const auto* params : {&nomen::ibe::kNtru1024, &nomen::ibe::kNtru2048}) {
    std::cout << params->n() << ' ' << nomen::profiling::BytesPerKey(*params) << '\n';
  }
}

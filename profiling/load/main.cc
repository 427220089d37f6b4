// nomen-load: a load generator for a daemon on this machine.

#include <algorithm>
#include <iostream>
#include <string>
#include <vector>

#include "core/base/check.h"
#include "os/program.h"
#include "profiling/load/fleet.h"

namespace nomen::load {
namespace {

double Microseconds(std::chrono::nanoseconds time) {
  return std::chrono::duration<double, std::micro>(time).count();
}

void Print(const Options& options, const Round& round, uint64_t peak_bytes) {
  const uint32_t keys = options.requests * options.keys;
  const auto percentile = [&](size_t percent) {  // By nearest rank.
    return Microseconds(round.latencies[(round.latencies.size() * percent + 99) / 100 - 1]);
  };
  std::cout << R"({"keys": )" << keys;
  std::cout << R"(, "keys_per_second": )" << keys * 1e6 / Microseconds(round.wall);
  std::cout << R"(, "median_latency_us": )" << percentile(50);
  std::cout << R"(, "p99_latency_us": )" << percentile(99);
  std::cout << R"(, "daemon_cpu_per_key_us": )" << Microseconds(round.daemon_cpu) / keys;
  std::cout << R"(, "daemon_peak_bytes": )" << peak_bytes << "}" << '\n' << std::flush;
}

// Says "ready" first, so that the caller can keep its own timing clear of the enrolments.
bool WaitForTurn(uint32_t round) {
  if (round == 0) std::cout << "ready" << '\n' << std::flush;
  std::string line;
  return static_cast<bool>(std::getline(std::cin, line));
}

Status Main(const std::vector<std::string_view>& arguments) {
  if (std::ranges::count(arguments, "--help") > 0) {
    std::cout << Usage();
    return {};
  }
  NOMEN_ASSIGN(const Options options, ParseOptions(arguments));
  NOMEN_ASSIGN(const Daemon daemon, Daemon::Find(options.directory));
  NOMEN_ASSIGN(const uint64_t keys_before, daemon.KeysInLedger());
  NOMEN_ASSIGN(Fleet fleet, Fleet::Enrol(daemon, options));

  uint64_t delivered = 0;
  for (uint32_t i = 0; i < options.rounds && (!options.paced || WaitForTurn(i)); ++i) {
    NOMEN_ASSIGN(const Round round, fleet.RunRound());
    NOMEN_ASSIGN(const uint64_t peak_bytes, daemon.PeakResidentBytes());
    Print(options, round, peak_bytes);
    delivered += options.requests * options.keys;
  }

  NOMEN_ASSIGN(const uint64_t keys_after, daemon.KeysInLedger());
  if (keys_after - keys_before == delivered) return {};
  return Error(Code::kFailed,
               std::to_string(delivered) + " keys were delivered, but the ledger gained " +
                   std::to_string(keys_after - keys_before),
               "nothing else may use the daemon meanwhile");
}

}  // namespace
}  // namespace nomen::load

int main(int argc, char** argv) {
  const nomen::Status status = nomen::load::Main({argv + 1, argv + argc});
  return status.ok() ? 0 : nomen::os::Report("nomen-load", status.error());
}

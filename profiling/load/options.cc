#include "profiling/load/options.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <string>

#include "core/base/check.h"
#include "core/trust/key_request.h"

namespace nomen::load {
namespace {

// A round's replies wait in memory to be checked, at up to 4 KiB a key.
constexpr uint32_t kMaxKeysInRound = 65536;

struct Count {
  std::string_view flag;
  uint32_t Options::*field;
  uint32_t most;
};

// These limits keep periods_per_device() within 32 bits.
constexpr std::array<Count, 6> kCounts = {{
    {"--devices", &Options::devices, 10'000},
    {"--concurrency", &Options::concurrency, 256},
    {"--keys", &Options::keys, trust::kMaxKeysInRequest},
    {"--requests", &Options::requests, 16'384},
    {"--rounds", &Options::rounds, 1000},
    {"--seconds", &Options::seconds, 3600},
}};

Error Wrong(std::string what) {
  return {Code::kInvalidInput, std::move(what), "see `nomen-load --help`"};
}

Status SetCount(std::string_view flag, std::string_view text, Options& options) {
  const auto* count = std::ranges::find(kCounts, flag, &Count::flag);
  if (count == kCounts.end()) return Wrong("there is no option " + std::string(flag));
  uint32_t value = 0;
  const auto [after, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || after != text.data() + text.size() || value == 0 ||
      value > count->most) {
    return Wrong(std::string(flag) + " takes a number from 1 to " + std::to_string(count->most));
  }
  options.*count->field = value;
  return {};
}

}  // namespace

std::string_view Usage() {
  return R"(usage: nomen-load --dir DIR [OPTION...]

Enrols new identities with the nomend that is serving from DIR, asks it over TLS on loopback for
keys that are new to its ledger, and prints a line of JSON for each round. Those identities and
keys stay in the ledger, so make an authority for the purpose: `nomend init --period day`.

  --devices N       Identities, with one device each, which take turns (16)
  --concurrency N   Connections, with one request in flight on each (16)
  --keys N          Keys in a request, up to 256 (1)
  --requests N      Requests in a round (512)
  --rounds N        Rounds (1)
  --seconds N       Give up after this long in all (120)
  --endorsement     Ask for an endorsement in each request
  --reconnect       Make a new connection for each request
  --paced           Start each round on a line of input, and stop when the input ends
)";
}

Result<Options> ParseOptions(std::span<const std::string_view> arguments) {
  Options options;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string_view flag = arguments[i];
    const auto value = [&] { return ++i < arguments.size() ? arguments[i] : std::string_view(); };
    if (flag == "--endorsement") {
      options.endorsement = true;
    } else if (flag == "--reconnect") {
      options.reconnect = true;
    } else if (flag == "--paced") {
      options.paced = true;
    } else if (flag == "--dir") {
      options.directory = value();
    } else {
      NOMEN_TRY(SetCount(flag, value(), options));
    }
  }
  // There is no default, which could be somebody's real authority.
  if (options.directory.empty()) return Wrong("--dir must name the daemon's state directory");
  if (options.requests * options.keys > kMaxKeysInRound) {
    return Wrong("a round may ask for at most " + std::to_string(kMaxKeysInRound) + " keys");
  }
  return options;
}

}  // namespace nomen::load

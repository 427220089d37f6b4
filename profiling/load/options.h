// The load generator's command line.

#ifndef NOMEN_PROFILING_LOAD_OPTIONS_H_
#define NOMEN_PROFILING_LOAD_OPTIONS_H_

#include <cstdint>
#include <span>
#include <string_view>

#include "nomen/result.h"
#include "os/file.h"

namespace nomen::load {

// Usage() explains each.
struct Options {
  os::Path directory;
  uint32_t devices = 16;
  uint32_t concurrency = 16;
  uint32_t keys = 1;
  uint32_t requests = 512;
  uint32_t rounds = 1;
  uint32_t seconds = 120;
  bool endorsement = false;
  bool reconnect = false;
  bool paced = false;

  // The most periods that one device can get through.
  uint32_t periods_per_device() const { return (rounds * requests + devices - 1) / devices * keys; }
};

std::string_view Usage();

// Fails with kInvalidInput.
Result<Options> ParseOptions(std::span<const std::string_view> arguments);

}  // namespace nomen::load

#endif  // NOMEN_PROFILING_LOAD_OPTIONS_H_

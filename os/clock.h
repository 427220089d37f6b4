// The time of day. Code that depends on it takes a Clock, so that a test can supply its own.

#ifndef NOMEN_OS_CLOCK_H_
#define NOMEN_OS_CLOCK_H_

#include <chrono>

#include "nomen/period.h"

namespace nomen::os {

class Clock {
 public:
  virtual ~Clock() = default;
  virtual Time Now() const = 0;
};

inline const Clock& SystemClock() {
  struct System final : Clock {
    Time Now() const override {
      return std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
    }
  };
  static const System clock;
  return clock;
}

}  // namespace nomen::os

#endif  // NOMEN_OS_CLOCK_H_

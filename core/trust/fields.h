// Fields that several documents have, in the notation of docs/formats/README.md.

#ifndef NOMEN_CORE_TRUST_FIELDS_H_
#define NOMEN_CORE_TRUST_FIELDS_H_

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/base/codec.h"
#include "nomen/identity.h"
#include "nomen/period.h"
#include "nomen/result.h"

namespace nomen::trust {

inline constexpr Time kEndOfTime = std::chrono::sys_days(std::chrono::year(10000) / 1 / 1);

inline bool IsStorable(Time time) { return time >= Time() && time < kEndOfTime; }

inline uint64_t SecondsOf(Time time) {
  return static_cast<uint64_t>(time.time_since_epoch().count());
}

// These fail with kInvalidInput, also where the input has run out.

inline Error CutShort() { return {Code::kInvalidInput, "it ends too soon"}; }

inline Status Require(bool holds, const char* rule) {
  if (holds) return {};
  return Error(Code::kInvalidInput, rule);
}

inline Error Unknown(const char* what, unsigned value) {
  return {Code::kInvalidInput,
          std::string("it has the unknown ") + what + " " + std::to_string(value),
          "a later version of Nomen may read it"};
}

inline Status ReadEnd(const Decoder& in) {
  if (!in.ok()) return CutShort();
  if (!in.done()) return Error(Code::kInvalidInput, "it has bytes left over");
  return {};
}

inline Result<Time> ReadTime(Decoder& in) {
  const uint64_t seconds = in.U64();
  if (!in.ok()) return CutShort();
  if (seconds >= SecondsOf(kEndOfTime)) {
    return Error(Code::kInvalidInput, "it has a time after the year 9999");
  }
  return Time(std::chrono::seconds(seconds));
}

inline Result<Period> ReadPeriod(Decoder& in) {
  const std::string_view text = in.Text8();
  if (!in.ok()) return CutShort();
  return Period::Parse(text);
}

inline Result<Identity> ReadIdentity(Decoder& in) {
  const std::string_view text = in.Text8();
  if (!in.ok()) return CutShort();
  return Identity::ParseCanonical(text);
}

// Puts the name of a document before what is wrong inside it.
inline Error Malformed(Code code, std::string_view document, const Error& cause) {
  return {code, "the " + std::string(document) + " is malformed: " + cause.message, cause.hint};
}

}  // namespace nomen::trust

#endif  // NOMEN_CORE_TRUST_FIELDS_H_

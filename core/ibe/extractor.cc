#include "core/ibe/extractor.h"

#include <array>
#include <memory>

#include "core/ibe/scheme.h"
#include "core/ring/pack.h"

namespace nomen::ibe {
namespace {

// An attempt fails less than once in 2^17, so only a fault can use these up.
constexpr uint32_t kMostAttempts = 16;

}  // namespace

struct Extractor::Attempt {
  Attempt(const MasterPublicKey::State& master, const Label& name, Trace* kept)
      : target(master.Target(name)),
        target_values(master.ring.ToNtt(target)),
        s2(target.size()),
        label(name),
        trace(kept),
        centres(kept != nullptr ? 2 * target.size() : 0) {}

  double* centres_or_null() { return trace != nullptr ? centres.data() : nullptr; }

  Poly target;
  NttPoly target_values;
  Poly s2;
  Label label;
  Trace* trace;
  WipedVector<double> centres;
  uint32_t number = 0;
};

Status Extractor::Extract(Grouping grouping, std::span<const Label> labels,
                          std::span<SecretBytes> keys, std::span<Trace> traces) const {
  NOMEN_CHECK(keys.size() == labels.size() && (traces.empty() || traces.size() == labels.size()));
  NOMEN_TRY(CheckRoundingMode());
  std::vector<Attempt> attempts;
  attempts.reserve(labels.size());
  for (size_t i = 0; i < labels.size(); ++i) {
    attempts.emplace_back(public_key_.state(), labels[i], traces.empty() ? nullptr : &traces[i]);
  }

  if (grouping == Grouping::kTogether) {
    NOMEN_CHECK(attempts.size() == simd::kGroupSize);
    std::array<SecretKey, simd::kGroupSize> seeds;
    std::array<Trapdoor::Job, simd::kGroupSize> jobs;
    for (size_t i = 0; i < jobs.size(); ++i) {
      Attempt& attempt = attempts[i];
      seeds[i] = Seed(attempt);
      jobs[i] = {&attempt.target_values, &seeds[i], attempt.centres_or_null(), &attempt.s2};
    }
    trapdoor_.SampleGroup(jobs);
  } else {
    for (Attempt& attempt : attempts) Sample(attempt);
  }

  for (size_t i = 0; i < labels.size(); ++i) NOMEN_TRY(Finish(attempts[i], keys[i]));
  return {};
}

SecretKey Extractor::Seed(const Attempt& attempt) const {
  return DeriveKey(*extraction_key_, "nomen/v1/extract",
                   {attempt.label.bytes, Encoder().U32(attempt.number).view()});
}

void Extractor::Sample(Attempt& attempt) const {
  attempt.s2 = trapdoor_.Sample(attempt.target_values, Seed(attempt), attempt.centres_or_null());
}

Status Extractor::Finish(Attempt& attempt, SecretBytes& key) const {
  const MasterPublicKey::State& master = public_key_.state();
  SecretBytes packed(master.params.user_key_size());
  for (Trace* const trace = attempt.trace;; Sample(attempt)) {
    const int64_t slack = master.Slack(attempt.target, attempt.s2);
    PackSigned(attempt.s2, kUserKeyBits, packed.ExposeForWriting());
    if (trace != nullptr) {
      trace->record.Fixed(BitsOf(std::span(attempt.centres))).Fixed(packed.Expose());
      trace->record.U64(static_cast<uint64_t>(slack));
    }
    if (IsUserKey(slack) && (trace == nullptr || attempt.number >= trace->attempts_to_refuse))
      break;

    // If a passing fault caused this refusal, the next attempt would be a second key for the label.
    const auto again = std::make_unique<Attempt>(master, attempt.label, nullptr);
    again->number = attempt.number;
    Sample(*again);
    const bool repeats = ct::Equal(BitsOf(std::span(again->s2)), BitsOf(std::span(attempt.s2))) &&
                         ct::Declassified(master.Slack(again->target, again->s2) == slack);
    if (!repeats || ++attempt.number == kMostAttempts) {
      return Error(Code::kFailed, "extraction went wrong, and gave no key",
                   "this machine's arithmetic or memory is faulty; stop serving from it");
    }
  }
  key = std::move(packed);
  return {};
}

}  // namespace nomen::ibe

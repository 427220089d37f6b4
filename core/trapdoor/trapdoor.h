// Samples short solutions of s1 + s2 h = t modulo q, from a Gaussian that reveals nothing about the
// basis. Key extraction and Falcon signing are both this.

#ifndef NOMEN_CORE_TRAPDOOR_TRAPDOOR_H_
#define NOMEN_CORE_TRAPDOOR_TRAPDOOR_H_

#include <cstddef>
#include <span>

#include "core/base/locked.h"
#include "core/base/secret.h"
#include "core/ring/ring.h"
#include "core/trapdoor/basis.h"
#include "core/trapdoor/tree.h"
#include "nomen/result.h"

namespace nomen {

// Immutable and thread-safe.
class Trapdoor {
 public:
  // Checks a packed basis and builds its tree. Fails with kInvalidInput.
  static Result<Trapdoor> Expand(const TrapdoorParams& params, ByteView packed,
                                 const simd::Backend& backend);

  SecretBytes Pack() const { return secrets_->basis.Pack(params_); }
  const Ring& ring() const { return ring_; }
  const LdlTree& tree() const { return secrets_->tree; }

  // h = g / f, in [0, q).
  const Poly& public_key() const { return secrets_->h; }

  // s2, as a pure function of the basis, the target and the seed. The caller derives s1 and checks
  // that both are short. `centres` is null, or has room for the 2n centres that the sampler meets.
  Poly Sample(const NttPoly& target, const SecretKey& seed, double* centres = nullptr) const;

  struct Job {
    const NttPoly* target;
    const SecretKey* seed;
    double* centres;
    Poly* s2;
  };

  // What Sample would give for each, sooner.
  void SampleGroup(std::span<const Job, simd::kGroupSize> jobs) const;

 private:
  class Workspace;

  struct Secrets {
    Secrets(const TrapdoorParams& params, ByteView packed);

    Basis basis;
    Poly h;
    NttPoly f;
    NttPoly minus_big_f;
    alignas(64) double spectra[2 * simd::kMaxDegree];  // Of f and then F.
    LdlTree tree;
  };

  Trapdoor(const TrapdoorParams& params, const Ring& ring, Locked<Secrets> secrets)
      : params_(params), ring_(ring), secrets_(std::move(secrets)) {}

  // The steps before and after the walk over the tree.
  void Begin(const NttPoly& target, Workspace& work) const;
  void End(Workspace& work, Poly& s2) const;

  const TrapdoorParams& params_;
  Ring ring_;
  Locked<Secrets> secrets_;
};

// Fails if the calling thread does not round to nearest, as some programs that link us arrange.
// Sampling would then be wrong, so callers ask first.
Status CheckRoundingMode();

}  // namespace nomen

#endif  // NOMEN_CORE_TRAPDOOR_TRAPDOOR_H_

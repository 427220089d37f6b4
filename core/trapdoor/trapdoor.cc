#include "core/trapdoor/trapdoor.h"

#include <algorithm>
#include <memory>
#include <optional>

#include "core/base/ct.h"
#include "core/fft/spectrum.h"
#include "core/trapdoor/seeded_trials.h"

namespace nomen {
namespace {

// Too large for the stack of every thread that may call us.
class Workspace {
 public:
  explicit Workspace(size_t n) : n_(n) {}
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace() { Wipe(values_, 6 * n_ * sizeof(double)); }

  // Each holds two polynomials.
  double* target() { return values_; }
  double* sample() { return values_ + 2 * n_; }
  double* scratch() { return values_ + 4 * n_; }

 private:
  alignas(64) double values_[6 * simd::kMaxDegree];
  size_t n_;
};

}  // namespace

Trapdoor::Secrets::Secrets(const TrapdoorParams& params, ByteView packed)
    : basis(Basis::Unpack(params, packed)), h(params.n), f(params.n), minus_big_f(params.n) {}

Result<Trapdoor> Trapdoor::Expand(const TrapdoorParams& params, ByteView packed,
                                  const simd::Backend& backend) {
  NOMEN_TRY(CheckRoundingMode());
  const Error malformed(Code::kInvalidInput, "the private key is not a valid NTRU basis");
  if (packed.size() != params.basis_size()) return malformed;
  Locked<Secrets> secrets = MakeLocked<Secrets>(params, packed);
  const Basis& basis = secrets->basis;
  if (!basis.FitsWidths(params) || !basis.HasOddNorm() || !basis.SolvesEquation(params, backend) ||
      !secrets->tree.Build(params, basis, backend)) {
    return malformed;
  }

  const Ring ring(params.n, params.q, backend);
  secrets->f = ring.ToNtt(basis.f);
  const std::optional<Poly> h = ring.Divide(ring.ToNtt(basis.g), secrets->f);
  if (!h.has_value()) return malformed;
  secrets->h = *h;
  ct::Declassify(std::span(secrets->h));  // It is the public key.

  secrets->minus_big_f = ring.ToNtt(basis.big_f);
  for (int32_t& value : secrets->minus_big_f) value = -value;
  std::ranges::copy(Spectrum(basis.f, backend).values(), secrets->spectra);
  std::ranges::copy(Spectrum(basis.big_f, backend).values(), secrets->spectra + params.n);
  return Trapdoor(params, ring, std::move(secrets));
}

// In the basis, (t, 0) has the coordinates (-t F, t f) / q. Reducing those numerators modulo q
// moves the target by a lattice vector, and keeps every centre small enough for doubles.
Poly Trapdoor::Sample(const NttPoly& target, const SecretKey& seed, double* centres) const {
  const size_t n = params_.n;
  const simd::FloatKernels& kernels = ring_.backend().floats;
  const auto work = std::make_unique<Workspace>(n);

  double* c = work->target();
  for (const NttPoly* factor : {&secrets_->minus_big_f, &secrets_->f}) {
    kernels.scale(n, ring_.Multiply(target, *factor).data(), 1.0 / params_.q, c);
    kernels.fft(n, c, work->scratch());
    c += n;
  }

  SeededTrials real_parts(seed, 0);
  SeededTrials imaginary_parts(seed, 1);
  simd::SamplerRun run = {.streams = {&real_parts, &imaginary_parts}, .centres = centres};
  std::copy_n(work->target(), 2 * n, work->sample());
  kernels.sample_tree(secrets_->tree.view(), work->sample(), work->scratch(), run);

  // s2 = (z0 - c0) f + (z1 - c1) F.
  kernels.combine(n, work->sample(), work->target(), secrets_->spectra);
  kernels.inverse_fft(n, work->sample(), work->scratch());
  Poly s2(n);
  kernels.round(n, work->sample(), s2.data());
  return s2;
}

// fegetround would not do: on x86 it reads the x87 unit, which a program may set apart from SSE.
Status CheckRoundingMode() {
  const volatile double small = 0x1p-60;
  if (1 + small == 1 && 1 - small == 1) return {};
  return Error(Code::kFailed, "this thread does not round floating-point results to nearest",
               "call fesetround(FE_TONEAREST) before using a private key");
}

}  // namespace nomen

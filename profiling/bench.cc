// Times the operations of the core, through the calls that the product uses. NOMEN_SIMD chooses the
// kernels, and Google Benchmark's flags apply.

#include <benchmark/benchmark.h>

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <string>

#include "core/keygen/keygen.h"
#include "nomen/version.h"

namespace nomen {
namespace {

template <typename T>
T Must(Result<T> result) {
  if (result.ok()) return *std::move(result);
  std::fprintf(stderr, "nomen-bench: %s\n", result.error().message.c_str());
  std::exit(1);
}

// A label for a name that has not been seen before, from the text that a user would type.
ibe::Label NextLabel(const ibe::MasterPublicKey& master) {
  static const Period period = Must(Period::Parse("2026-W52"));
  static uint64_t serial = 0;
  return master.LabelOf(
      period, Must(Identity::Parse("device-" + std::to_string(++serial) + "@example.com")));
}

ibe::MasterKey NewMaster(const ibe::Params& params) {
  return Must(GenerateMasterKey(params, SystemRandom()));
}

void Keygen(benchmark::State& state, const ibe::Params& params) {
  while (state.KeepRunning()) benchmark::DoNotOptimize(NewMaster(params));
}

void Extract(benchmark::State& state, const ibe::Params& params) {
  const ibe::MasterKey master = NewMaster(params);
  while (state.KeepRunning()) Must(master.Extract(NextLabel(master.public_key())));
}

void Encapsulate(benchmark::State& state, const ibe::Params& params) {
  const ibe::MasterPublicKey master = NewMaster(params).public_key();
  while (state.KeepRunning()) Must(master.Encapsulate(NextLabel(master), SystemRandom()));
}

void Decapsulate(benchmark::State& state, const ibe::Params& params) {
  const ibe::MasterKey master = NewMaster(params);
  const ibe::Label label = NextLabel(master.public_key());
  const ibe::UserKey key =
      Must(ibe::UserKey::Parse(master.public_key(), label, Must(master.Extract(label)).Expose()));
  const Bytes ciphertext = Must(master.public_key().Encapsulate(label, SystemRandom())).ciphertext;
  while (state.KeepRunning()) {
    if (!key.Decapsulate(ciphertext).has_value()) state.SkipWithError("decapsulation failed");
  }
}

void Sign(benchmark::State& state, const ibe::Params& params) {
  const falcon::PrivateKey key = Must(GenerateSigningKey(params.signatures, SystemRandom()));
  while (state.KeepRunning()) Must(key.Sign(Digest{}, SystemRandom()));
}

void Verify(benchmark::State& state, const ibe::Params& params) {
  const falcon::PrivateKey key = Must(GenerateSigningKey(params.signatures, SystemRandom()));
  const Bytes signature = Must(key.Sign(Digest{}, SystemRandom()));
  while (state.KeepRunning()) {
    if (!key.public_key().Verify(Digest{}, signature)) state.SkipWithError("verification failed");
  }
}

void Register(const std::string& name, size_t n, const auto& body, const ibe::Params& params,
              benchmark::TimeUnit unit = benchmark::kMicrosecond) {
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library keeps what it registers.
  benchmark::RegisterBenchmark((name + "-" + std::to_string(n)).c_str(), body, std::cref(params))
      ->Unit(unit);
}

}  // namespace
}  // namespace nomen

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::AddCustomContext("simd", std::string(nomen::Must(nomen::SimdTarget())));
  for (const auto* params : {&nomen::ibe::kNtru1024, &nomen::ibe::kNtru2048}) {
    nomen::Register("keygen", params->n(), nomen::Keygen, *params, benchmark::kMillisecond);
    nomen::Register("extract", params->n(), nomen::Extract, *params);
    nomen::Register("encapsulate", params->n(), nomen::Encapsulate, *params);
    nomen::Register("decapsulate", params->n(), nomen::Decapsulate, *params);
    nomen::Register("sign", params->signatures.n(), nomen::Sign, *params);
    nomen::Register("verify", params->signatures.n(), nomen::Verify, *params);
  }
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}

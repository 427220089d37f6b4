#include "core/ibe/master_key.h"

#include <array>
#include <string>

#include "core/base/codec.h"
#include "core/base/ct.h"
#include "core/ibe/scheme.h"
#include "core/ring/pack.h"
#include "core/trapdoor/trapdoor.h"

namespace nomen::ibe {
namespace {

// A numbered algorithm never changes. A better one takes the next number, for new keys only.
constexpr uint8_t kAlgorithm = 1;

// An attempt fails less than once in 2^17, so only a fault can use these up.
constexpr uint32_t kMostAttempts = 16;

// The last canary throws its first attempt away, to cover the path that retries.
constexpr uint8_t kCanaries = 4;

template <typename T>
ByteView BitsOf(std::span<T> values) {
  return {reinterpret_cast<const uint8_t*>(values.data()), values.size_bytes()};
}

// What a canary records. A change of rounding would alter about one key in 2^37, so the keys alone
// would hide it; it shows in the centres at once.
struct Trace {
  uint32_t first_accepted_attempt;
  Encoder record;
};

}  // namespace

class MasterKey::State {
 public:
  State(Trapdoor trapdoor, MasterPublicKey public_key, const SecretKey& extraction_key)
      : trapdoor_(std::move(trapdoor)),
        public_key_(std::move(public_key)),
        extraction_key_(MakeLocked<SecretKey>(extraction_key)) {}

  const MasterPublicKey& public_key() const { return public_key_; }
  ByteView canaries() const { return canaries_.view(); }

  Status RecordCanaries() {
    const LdlTree& tree = trapdoor_.tree();
    for (uint8_t i = 0; i < kCanaries; ++i) {
      // Its own purpose keeps it apart from the label of every identity.
      const Label label = {Hash("nomen/v1/canary-label", {public_key_.id(), std::array{i}})};
      Trace trace = {.first_accepted_attempt = i + 1 == kCanaries ? 1U : 0U, .record = {}};
      NOMEN_TRY(Extract(label, &trace));
      canaries_.Fixed(Hash("nomen/v1/canary-digest",
                           {BitsOf(tree.nodes()), BitsOf(tree.leaves()), trace.record.view()}));
    }
    return {};
  }

  SecretBytes Serialize() const {
    return Encoder()
        .U8(static_cast<uint8_t>(public_key_.params().set))
        .U8(kAlgorithm)
        .Fixed(trapdoor_.Pack().Expose())
        .Fixed(extraction_key_->Expose())
        .Fixed(canaries())
        .TakeSecret();
  }

  Result<SecretBytes> Extract(const Label& label, Trace* trace) const {
    NOMEN_TRY(CheckRoundingMode());
    const MasterPublicKey::State& master = public_key_.state();
    const Poly target = master.Target(label);
    const NttPoly target_values = master.ring.ToNtt(target);
    WipedVector<double> centres(trace != nullptr ? 2 * target.size() : 0);
    SecretBytes key(master.params.user_key_size());
    for (uint32_t attempt = 0; attempt < kMostAttempts; ++attempt) {
      const SecretKey seed = DeriveKey(*extraction_key_, "nomen/v1/extract",
                                       {label.bytes, Encoder().U32(attempt).view()});
      const Poly s2 = trapdoor_.Sample(target_values, seed, trace ? centres.data() : nullptr);
      PackSigned(s2, kUserKeyBits, key.ExposeForWriting());
      if (trace != nullptr) {
        trace->record.Fixed(BitsOf(std::span(centres))).Fixed(key.Expose());
        if (attempt < trace->first_accepted_attempt) continue;
      }
      if (master.IsUserKey(target, s2)) return key;
    }
    return Error(Code::kFailed, "extraction keeps giving invalid keys",
                 "this machine's arithmetic or memory is faulty; stop serving from it");
  }

 private:
  Trapdoor trapdoor_;
  MasterPublicKey public_key_;
  Locked<SecretKey> extraction_key_;
  Encoder canaries_;
};

Result<MasterKey> MasterKey::Create(const Params& params, ByteView basis,
                                    const SecretKey& extraction_key, const simd::Backend& backend) {
  NOMEN_ASSIGN(Trapdoor trapdoor, Trapdoor::Expand(params.lattice, basis, backend));
  Bytes packed(params.public_key_size());
  Pack(trapdoor.public_key(), kQBits, packed);
  NOMEN_ASSIGN(MasterPublicKey public_key, MasterPublicKey::Parse(params, packed, backend));
  auto state = std::make_shared<State>(std::move(trapdoor), std::move(public_key), extraction_key);
  NOMEN_TRY(state->RecordCanaries());
  return MasterKey(std::move(state));
}

Result<MasterKey> MasterKey::Parse(ByteView secret, const simd::Backend& backend) {
  const Error malformed(Code::kInvalidInput, "the master secret is malformed");
  Decoder decoder(secret);
  const std::optional<ParameterSet> set = ParameterSetOf(decoder.U8());
  const uint8_t algorithm = decoder.U8();
  if (!decoder.ok() || !set.has_value()) return malformed;
  if (algorithm != kAlgorithm) {
    return Error(Code::kInvalidInput,
                 "the master key needs extraction algorithm " + std::to_string(algorithm),
                 "upgrade to the version of Nomen that made it");
  }
  const Params& params = ParamsOf(*set);
  const ByteView basis = decoder.Fixed(params.lattice.basis_size());
  const SecretKey extraction_key = decoder.SecretArray<SecretKey::kSize>();
  const ByteView canaries = decoder.Fixed(kCanaries * sizeof(Digest));
  if (!decoder.done()) return malformed;
  ct::MarkSecret(basis);
  ct::MarkSecret(extraction_key.Expose());

  NOMEN_ASSIGN(MasterKey key, Create(params, basis, extraction_key, backend));
  if (!ct::Equal(key.state_->canaries(), canaries)) {
    return Error(Code::kFailed,
                 "a canary differs: the " + std::string(simd::NameOf(backend)) +
                     " kernels of this build would not extract the keys that this master key has "
                     "given before, and two keys for one name would give the master key away",
                 "use a build with the project's own compiler options, on sound hardware");
  }
  return key;
}

SecretBytes MasterKey::Serialize() const { return state_->Serialize(); }
const MasterPublicKey& MasterKey::public_key() const { return state_->public_key(); }

Result<SecretBytes> MasterKey::Extract(const Label& label) const {
  return state_->Extract(label, nullptr);
}

}  // namespace nomen::ibe

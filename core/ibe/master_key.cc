#include "core/ibe/master_key.h"

#include <array>
#include <string>

#include "core/base/codec.h"
#include "core/base/ct.h"
#include "core/ibe/extractor.h"
#include "core/ring/pack.h"

namespace nomen::ibe {
namespace {

// A numbered algorithm never changes. A better one takes the next number, for new keys only.
constexpr uint8_t kAlgorithm = 1;

constexpr size_t kCanaries = 4;
static_assert(kCanaries == simd::kGroupSize, "they must fill every lane of a group");

// The digests, one after another.
Result<SecretBytes> Canaries(const Extractor& extractor, Grouping grouping) {
  std::array<Label, kCanaries> labels;
  for (size_t i = 0; i < kCanaries; ++i) {
    // Its own purpose keeps it apart from the label of every identity.
    labels[i] = {Hash("nomen/v1/canary-label",
                      {extractor.public_key().id(), std::array{static_cast<uint8_t>(i)}})};
  }
  std::array<SecretBytes, kCanaries> keys;
  std::array<Trace, kCanaries> traces;
  traces.back().attempts_to_refuse = 1;  // To cover the path that retries.
  NOMEN_TRY(extractor.Extract(grouping, labels, keys, traces));

  const LdlTree& tree = extractor.trapdoor().tree();
  Encoder digests;
  for (const Trace& trace : traces) {
    digests.Fixed(Hash("nomen/v1/canary-digest",
                       {BitsOf(tree.nodes()), BitsOf(tree.leaves()), trace.record.view()}));
  }
  return digests.TakeSecret();
}

Status CompareCanaries(ByteView found, ByteView expected, const simd::Backend& backend) {
  if (ct::Equal(found, expected)) return {};
  return Error(Code::kFailed,
               "a canary differs: the " + std::string(simd::NameOf(backend)) +
                   " kernels of this build would not extract the keys that this master key has "
                   "given before, and two keys for one name would give the master key away",
               "use a build with the project's own compiler options, on sound hardware");
}

}  // namespace

struct MasterKey::State {
  Extractor extractor;
  SecretBytes canaries;
};

Result<MasterKey> MasterKey::Create(const Params& params, ByteView basis,
                                    const SecretKey& extraction_key, const simd::Backend& backend) {
  NOMEN_ASSIGN(Trapdoor trapdoor, Trapdoor::Expand(params.lattice, basis, backend));
  Bytes packed(params.public_key_size());
  Pack(trapdoor.public_key(), kQBits, packed);
  NOMEN_ASSIGN(MasterPublicKey public_key, MasterPublicKey::Parse(params, packed, backend));
  Extractor extractor(std::move(trapdoor), std::move(public_key), extraction_key);
  NOMEN_ASSIGN(SecretBytes canaries, Canaries(extractor, Grouping::kSingly));
  NOMEN_ASSIGN(const SecretBytes together, Canaries(extractor, Grouping::kTogether));
  NOMEN_TRY(CompareCanaries(together.Expose(), canaries.Expose(), backend));
  return MasterKey(std::make_shared<const State>(State{std::move(extractor), std::move(canaries)}));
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
  ct::MarkSecret(extraction_key.Expose());

  NOMEN_ASSIGN(MasterKey key, Create(params, basis, extraction_key, backend));
  NOMEN_TRY(CompareCanaries(key.state_->canaries.Expose(), canaries, backend));
  return key;
}

SecretBytes MasterKey::Serialize() const {
  return Encoder()
      .U8(static_cast<uint8_t>(public_key().params().set))
      .U8(kAlgorithm)
      .Fixed(state_->extractor.trapdoor().Pack().Expose())
      .Fixed(state_->extractor.extraction_key().Expose())
      .Fixed(state_->canaries.Expose())
      .TakeSecret();
}

const MasterPublicKey& MasterKey::public_key() const { return state_->extractor.public_key(); }

Result<SecretBytes> MasterKey::Extract(const Label& label) const {
  SecretBytes key;
  NOMEN_TRY(state_->extractor.Extract(Grouping::kSingly, {&label, 1}, {&key, 1}));
  return key;
}

Result<std::vector<SecretBytes>> MasterKey::ExtractBatch(std::span<const Label> labels,
                                                         Cores cores) const {
  std::vector<SecretBytes> keys(labels.size());
  NOMEN_TRY(ForEachRange(labels.size(), simd::kGroupSize, cores, [&](size_t first, size_t size) {
    return state_->extractor.Extract(
        size == simd::kGroupSize ? Grouping::kTogether : Grouping::kSingly,
        labels.subspan(first, size), std::span(keys).subspan(first, size));
  }));
  return keys;
}

}  // namespace nomen::ibe

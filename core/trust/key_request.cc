#include "core/trust/key_request.h"

#include <algorithm>
#include <string>

#include "core/base/check.h"
#include "core/base/codec.h"
#include "core/trust/bundle_contents.h"
#include "core/trust/fields.h"

namespace nomen::trust {
namespace {

constexpr uint8_t kWantsEndorsement = 1;

Status CheckCount(size_t count) {
  if (count <= kMaxKeysInRequest) return {};
  return Error(Code::kInvalidInput,
               std::to_string(count) + " keys are over the limit of 256 in one request",
               "ask for them in several requests");
}

Status CheckAllDifferent(std::vector<KeyName> keys) {
  std::ranges::sort(keys);
  if (std::ranges::adjacent_find(keys) == keys.end()) return {};
  return Error(Code::kInvalidInput, "the same key is asked for twice");
}

// The bundle has every generation that `wanted` names.
Result<KeyReply> ReadReply(const BundleContents& bundle, const Wanted& wanted, ByteView plaintext) {
  Decoder in(plaintext);
  NOMEN_ASSIGN(Standing standing, ReadStanding(in, bundle.period_length, wanted.endorsement));
  KeyReply reply{std::move(standing), {}};
  for (const KeyName& name : wanted.keys) {
    const ibe::MasterPublicKey& master = bundle.FindGeneration(name.generation)->master_key;
    const ByteView secret = in.Fixed(master.params().user_key_size());
    if (!in.ok()) return CutShort();
    auto key = ibe::UserKey::Parse(master, master.LabelOf(name.period, name.identity), secret);
    if (!key.ok()) {
      return Error(Code::kDamaged,
                   "it has a wrong key for " + name.identity.text() + " in " + name.period.text(),
                   "tell the authority's operator");
    }
    reply.keys.push_back({name, *std::move(key), SecretBytes(secret)});
  }
  NOMEN_TRY(ReadEnd(in));
  return reply;
}

}  // namespace

Result<PendingKeyRequest> PendingKeyRequest::Sign(const Bundle& bundle, Wanted wanted,
                                                  const falcon::PrivateKey& device_key,
                                                  Random& random) {
  NOMEN_TRY(CheckCount(wanted.keys.size()));
  NOMEN_TRY(CheckAllDifferent(wanted.keys));
  Encoder body;
  body.U8(wanted.endorsement ? kWantsEndorsement : 0);
  body.U16(static_cast<uint16_t>(wanted.keys.size()));
  for (const KeyName& name : wanted.keys) {
    if (bundle.contents().FindGeneration(name.generation) == nullptr) {
      return Error(Code::kInvalidInput,
                   "the bundle has no generation " + std::to_string(name.generation),
                   "get the authority's latest bundle");
    }
    body.U32(name.generation).Text8(name.period.text()).Text8(name.identity.text());
  }
  NOMEN_ASSIGN(SentRequest sent,
               SignDeviceRequest(KeyRequest::kPurpose, bundle, body.view(), device_key, random));
  return PendingKeyRequest(bundle, std::move(wanted), std::move(sent));
}

Result<KeyReply> PendingKeyRequest::OpenReply(ByteView reply) const {
  NOMEN_ASSIGN(const SecretBytes plaintext, sent_.Open(reply));
  Result<KeyReply> opened = ReadReply(bundle_.contents(), wanted_, plaintext.Expose());
  if (!opened.ok()) return Malformed(Code::kDamaged, "authority's reply", opened.error());
  return opened;
}

Result<Wanted> KeyRequest::ReadFields(Decoder& in) {
  const uint8_t flags = in.U8();
  if ((flags & ~kWantsEndorsement) != 0)
    return Error(Code::kInvalidInput, "it has an unknown flag");
  Wanted wanted{.endorsement = flags == kWantsEndorsement};
  const size_t count = in.U16();
  NOMEN_TRY(CheckCount(count));
  while (wanted.keys.size() < count) {
    const uint32_t generation = in.U32();
    NOMEN_ASSIGN(const Period period, ReadPeriod(in));
    NOMEN_ASSIGN(Identity identity, ReadIdentity(in));
    wanted.keys.push_back({generation, period, std::move(identity)});
  }
  NOMEN_TRY(ReadEnd(in));
  NOMEN_TRY(CheckAllDifferent(wanted.keys));
  return wanted;
}

Result<Bytes> KeyRequest::SealReply(const Standing& standing, std::span<const SecretBytes> keys,
                                    Random& random) const {
  NOMEN_CHECK(keys.size() == wanted_.keys.size());
  NOMEN_CHECK(standing.endorsement.empty() != wanted_.endorsement);
  Encoder plaintext;
  NOMEN_TRY(WriteStanding(standing, plaintext));
  for (const SecretBytes& key : keys) plaintext.Fixed(key.Expose());
  return sealer_.Seal(plaintext.view(), random);
}

}  // namespace nomen::trust

#include "core/trust/enrolment.h"

#include <string>

#include "core/base/check.h"
#include "core/base/codec.h"
#include "core/base/ct.h"
#include "core/trust/bundle_contents.h"
#include "core/trust/fields.h"

namespace nomen::trust {
namespace {

constexpr Purpose kPurpose = "nomen/v1/enrol";
constexpr uint8_t kProofByInvite = 1;

Digest InviteTag(const SecretKey& secret, const Fingerprint& fingerprint, uint64_t number,
                 const falcon::PublicKey& device_key) {
  return Mac(secret, "nomen/v1/invite",
             {fingerprint.bytes(), Encoder().U64(number).view(), device_key.bytes()});
}

Error BadRequest(const Error& cause) { return Malformed(Code::kInvalidInput, "request", cause); }

Result<Standing> ReadReply(ByteView plaintext, PeriodLength period_length) {
  Decoder in(plaintext);
  NOMEN_ASSIGN(Standing standing, ReadStanding(in, period_length, /*endorsed=*/true));
  NOMEN_TRY(ReadEnd(in));
  return standing;
}

}  // namespace

Error UnknownInvite() {
  return {Code::kUnauthenticated, "the authority does not know this invite",
          "ask its operator for a new one"};
}

Result<PendingEnrolment> PendingEnrolment::ByInvite(const Bundle& bundle, const Invite& invite,
                                                    const falcon::PrivateKey& device_key,
                                                    Random& random) {
  if (bundle.fingerprint() != invite.fingerprint) {
    return Error(Code::kUnauthenticated,
                 "the invite is from authority " + invite.fingerprint.text() + ", not from " +
                     bundle.fingerprint().text(),
                 "ask the authority's operator for a new invite");
  }
  const falcon::PublicKey& device = device_key.public_key();
  if (device.params().n() != bundle.contents().params().signatures.n()) {
    return Error(Code::kInvalidInput, "the device key is not of the authority's parameter set");
  }
  NOMEN_ASSIGN(const mlkem::PrivateKey reply_key, mlkem::PrivateKey::Generate(random));
  const Digest tag = InviteTag(invite.secret, invite.fingerprint, invite.number, device);
  ct::Declassify(ByteView(tag));  // It is sent, and serves this device key alone.

  Encoder body;
  body.Literal(kPurpose.text()).Fixed(bundle.fingerprint().bytes()).Fixed(device.bytes());
  body.Fixed(reply_key.public_key().bytes());
  body.U8(kProofByInvite).Bytes16(Encoder().U64(invite.number).Fixed(tag).view());
  NOMEN_ASSIGN(SentRequest sent, SentRequest::Sign(body.ToBytes(), reply_key, device_key, random));
  return PendingEnrolment(std::move(sent), bundle.period_length());
}

Result<Standing> PendingEnrolment::OpenReply(ByteView reply) const {
  NOMEN_ASSIGN(const SecretBytes plaintext, sent_.Open(reply));
  Result<Standing> standing = ReadReply(plaintext.Expose(), period_length_);
  if (!standing.ok()) return Malformed(Code::kDamaged, "authority's reply", standing.error());
  return standing;
}

Result<UnprovenEnrolment> UnprovenEnrolment::Verify(const Bundle& bundle, SignedRequest request) {
  const falcon::Params& params = bundle.contents().params().signatures;
  Decoder in(request.body);
  NOMEN_TRY(ReadRequestStart(in, kPurpose, bundle));
  const ByteView device = in.Fixed(params.public_key_size());
  const ByteView reply_key = in.Fixed(mlkem::kPublicKeySize);
  const uint8_t proof_type = in.U8();
  Decoder proof(in.Bytes16());
  if (const Status end = ReadEnd(in); !end.ok()) return BadRequest(end.error());

  Result<falcon::PublicKey> device_key = falcon::PublicKey::Parse(params, device);
  if (!device_key.ok()) return BadRequest(device_key.error());
  NOMEN_TRY(VerifyRequest(request, *device_key));

  if (proof_type != kProofByInvite) {
    return Error(Code::kInvalidInput,
                 "the authority does not take proofs of type " + std::to_string(proof_type),
                 "enrol with an invite");
  }
  const uint64_t number = proof.U64();
  const Digest tag = proof.Array<sizeof(Digest)>();
  if (const Status end = ReadEnd(proof); !end.ok()) {
    return Malformed(Code::kInvalidInput, "invite's proof", end.error());
  }
  const Result<ReplySealer> sealer = ReplySealer::For(request.body, reply_key);
  if (!sealer.ok()) return BadRequest(sealer.error());
  return UnprovenEnrolment(EnrolmentRequest(*std::move(device_key), *sealer), bundle.fingerprint(),
                           number, tag);
}

Result<EnrolmentRequest> UnprovenEnrolment::Prove(const SecretKey& invite_secret) const {
  // Until it matches, this tag is a credential that the caller lacks.
  Digest expected = InviteTag(invite_secret, fingerprint_, invite_number_, request_.device_key());
  const bool proven = ct::Equal(expected, tag_);
  Wipe(expected.data(), expected.size());
  if (!proven) return UnknownInvite();
  return request_;
}

Result<Bytes> EnrolmentRequest::SealReply(const Standing& standing, Random& random) const {
  NOMEN_CHECK(!standing.endorsement.empty());
  Encoder plaintext;
  NOMEN_TRY(WriteStanding(standing, plaintext));
  return sealer_.Seal(plaintext.view(), random);
}

}  // namespace nomen::trust

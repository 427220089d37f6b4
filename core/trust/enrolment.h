// The Enroll call, from both ends (docs/formats/enrolment.md). The classes are immutable.
//
//   device      PendingEnrolment::By..., send request(), OpenReply, OwnEndorsement
//   authority   UnprovenEnrolment::Verify, then Prove or Accept, then SealReply

#ifndef NOMEN_CORE_TRUST_ENROLMENT_H_
#define NOMEN_CORE_TRUST_ENROLMENT_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "core/falcon/falcon.h"
#include "core/trust/endorsement.h"
#include "core/trust/exchange.h"
#include "core/trust/invite.h"
#include "nomen/bundle.h"

namespace nomen::trust {

inline constexpr size_t kMaxChainLength = 8;
inline constexpr size_t kMaxProofSize = 65535;

struct InviteProof {
  uint64_t number;
  Digest tag;
};

struct CertificateProof {
  std::vector<Bytes> chain;      // X.509 in DER, from the client's certificate upwards.
  std::optional<Identity> name;  // Which of its names is wanted, if it has several.
  Bytes signature;               // By its key, of CertificateChallenge.
};

struct TokenProof {
  SecretBytes token;  // An ID token, in the compact form of RFC 7515.
};

using Proof = std::variant<InviteProof, CertificateProof, TokenProof>;

// What a certificate's key signs, so that the proof serves one device key at one authority.
Bytes CertificateChallenge(const Fingerprint& authority, const falcon::PublicKey& device_key,
                           ByteView leaf);

// A device's request, and the means to open its reply.
class PendingEnrolment {
 public:
  // Fails with kUnauthenticated if the bundle is not of the invite's authority, and with
  // kInvalidInput if the key is not of the bundle's parameter set.
  static Result<PendingEnrolment> ByInvite(const Bundle& bundle, const Invite& invite,
                                           const falcon::PrivateKey& device_key, Random& random);

  // These fail with kInvalidInput for such a key too, and for a proof past its limits.
  static Result<PendingEnrolment> ByCertificate(const Bundle& bundle, const CertificateProof& proof,
                                                const falcon::PrivateKey& device_key,
                                                Random& random);
  static Result<PendingEnrolment> ByToken(const Bundle& bundle, const SecretBytes& token,
                                          const falcon::PrivateKey& device_key, Random& random);

  // Valid while this lives.
  SignedRequest request() const { return sent_.view(); }

  // Fails with kDamaged.
  Result<Standing> OpenReply(ByteView reply) const;

 private:
  PendingEnrolment(SentRequest sent, PeriodLength period_length)
      : sent_(std::move(sent)), period_length_(period_length) {}

  static Result<PendingEnrolment> Sign(const Bundle& bundle, uint8_t proof_type, ByteView proof,
                                       const falcon::PrivateKey& device_key, Random& random);

  SentRequest sent_;
  PeriodLength period_length_;
};

// A request that is signed by its device key, and whose proof holds. Whether that proof may still
// enrol is for the authority to decide.
class EnrolmentRequest {
 public:
  const falcon::PublicKey& device_key() const { return device_key_; }

  // The standing must hold an endorsement.
  Result<Bytes> SealReply(const Standing& standing, Random& random) const;

 private:
  friend class UnprovenEnrolment;
  EnrolmentRequest(falcon::PublicKey device_key, const ReplySealer& sealer)
      : device_key_(std::move(device_key)), sealer_(sealer) {}

  falcon::PublicKey device_key_;
  ReplySealer sealer_;
};

// A request that is signed by its device key, which anyone can make.
class UnprovenEnrolment {
 public:
  // Fails with kUnauthenticated for a bad signature or another authority's fingerprint, and
  // otherwise with kInvalidInput.
  static Result<UnprovenEnrolment> Verify(const Bundle& bundle, SignedRequest request);

  const Proof& proof() const { return proof_; }

  // For an invite's proof alone.
  uint64_t invite_number() const;
  // Takes the secret of that invite. Fails with UnknownInvite().
  Result<EnrolmentRequest> Prove(const SecretKey& invite_secret) const;

  // For a certificate's proof alone: its CertificateChallenge.
  Bytes challenge() const;
  // For a certificate or a token, once the caller has verified it.
  EnrolmentRequest Accept() const;

 private:
  UnprovenEnrolment(EnrolmentRequest request, const Fingerprint& fingerprint, Proof proof)
      : request_(std::move(request)), fingerprint_(fingerprint), proof_(std::move(proof)) {}

  EnrolmentRequest request_;
  Fingerprint fingerprint_;
  Proof proof_;
};

// kUnauthenticated, for a wrong secret and for a number that the authority does not know alike.
Error UnknownInvite();

}  // namespace nomen::trust

#endif  // NOMEN_CORE_TRUST_ENROLMENT_H_

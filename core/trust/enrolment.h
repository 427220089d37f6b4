// The Enroll call, from both ends (docs/formats/protocol.md). All three types are immutable.
//
//   device      PendingEnrolment::ByInvite, send request(), OpenReply, OwnEndorsement
//   authority   UnprovenEnrolment::Verify, look up invite_number(), Prove, SealReply

#ifndef NOMEN_CORE_TRUST_ENROLMENT_H_
#define NOMEN_CORE_TRUST_ENROLMENT_H_

#include <cstdint>
#include <utility>

#include "core/falcon/falcon.h"
#include "core/trust/endorsement.h"
#include "core/trust/exchange.h"
#include "core/trust/invite.h"
#include "nomen/bundle.h"

namespace nomen::trust {

// A device's request, and the means to open its reply.
class PendingEnrolment {
 public:
  // Fails with kUnauthenticated if the bundle is not of the invite's authority, and with
  // kInvalidInput if the key is not of the bundle's parameter set.
  static Result<PendingEnrolment> ByInvite(const Bundle& bundle, const Invite& invite,
                                           const falcon::PrivateKey& device_key, Random& random);

  // Valid while this lives.
  SignedRequest request() const { return sent_.view(); }

  // Fails with kDamaged.
  Result<Standing> OpenReply(ByteView reply) const;

 private:
  PendingEnrolment(SentRequest sent, PeriodLength period_length)
      : sent_(std::move(sent)), period_length_(period_length) {}

  SentRequest sent_;
  PeriodLength period_length_;
};

// A request that is signed by its device key, from someone who knows the invite's secret. Whether
// that invite is still good is for the authority to decide.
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

  uint64_t invite_number() const { return invite_number_; }

  // Takes the secret of that invite. Fails with UnknownInvite().
  Result<EnrolmentRequest> Prove(const SecretKey& invite_secret) const;

 private:
  UnprovenEnrolment(EnrolmentRequest request, const Fingerprint& fingerprint,
                    uint64_t invite_number, const Digest& tag)
      : request_(std::move(request)),
        fingerprint_(fingerprint),
        invite_number_(invite_number),
        tag_(tag) {}

  EnrolmentRequest request_;
  Fingerprint fingerprint_;
  uint64_t invite_number_;
  Digest tag_;
};

// kUnauthenticated, for a wrong secret and for a number that the authority does not know alike.
Error UnknownInvite();

}  // namespace nomen::trust

#endif  // NOMEN_CORE_TRUST_ENROLMENT_H_

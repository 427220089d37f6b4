// What the requests of an enrolled device share: a purpose, the fingerprint, the device's id and a
// reply key, then fields of their own (docs/formats/protocol.md).

#ifndef NOMEN_CORE_TRUST_DEVICE_REQUEST_H_
#define NOMEN_CORE_TRUST_DEVICE_REQUEST_H_

#include "core/base/check.h"
#include "core/base/codec.h"
#include "core/falcon/falcon.h"
#include "core/trust/endorsement.h"
#include "core/trust/exchange.h"
#include "core/trust/fields.h"
#include "nomen/bundle.h"

namespace nomen::trust {

Result<SentRequest> SignDeviceRequest(Purpose purpose, const Bundle& bundle, ByteView fields,
                                      const falcon::PrivateKey& device_key, Random& random);

inline Error BadRequest(const Error& cause) {
  return Malformed(Code::kInvalidInput, "request", cause);
}

// A request of which nothing has been read but the device that it claims to be from. The bytes
// must outlive it. Only this makes a `Request`, so holding one of those proves its signature.
template <typename Request>
class Unverified {
 public:
  // Fails with kUnauthenticated for another authority's fingerprint, and otherwise with
  // kInvalidInput.
  static Result<Unverified> Parse(const Bundle& bundle, SignedRequest request) {
    Decoder in(request.body);
    NOMEN_TRY(ReadRequestStart(in, Request::kPurpose, bundle));
    const DeviceId device_id{in.Array<sizeof(Digest)>()};
    if (!in.ok()) return BadRequest(CutShort());
    return Unverified(request, device_id, in.rest());
  }

  const DeviceId& device_id() const { return device_id_; }

  // Takes the key that enrolled under device_id(). Fails with kUnauthenticated unless that key
  // signed the request. Only then is the rest read, so kInvalidInput is the device's own doing.
  Result<Request> Verify(const falcon::PublicKey& device_key) const {
    if (DeviceIdOf(device_key) != device_id_) {
      return Error(Code::kUnauthenticated, "the request names another device than that of the key");
    }
    NOMEN_TRY(VerifyRequest(request_, device_key));
    Decoder in(unread_);
    const ByteView reply_key = in.Fixed(mlkem::kPublicKeySize);
    auto fields = Request::ReadFields(in);
    if (!fields.ok()) return BadRequest(fields.error());
    const Result<ReplySealer> sealer = ReplySealer::For(request_.body, reply_key);
    if (!sealer.ok()) return BadRequest(sealer.error());
    return Request(device_id_, *std::move(fields), *sealer);
  }

 private:
  Unverified(SignedRequest request, const DeviceId& device_id, ByteView unread)
      : request_(request), device_id_(device_id), unread_(unread) {}

  SignedRequest request_;
  DeviceId device_id_;
  ByteView unread_;
};

}  // namespace nomen::trust

#endif  // NOMEN_CORE_TRUST_DEVICE_REQUEST_H_

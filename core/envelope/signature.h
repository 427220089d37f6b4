// What signed messages and detached signatures share: the statement that a device signs, and the
// rules for believing it (docs/formats/signatures.md).

#ifndef NOMEN_CORE_ENVELOPE_SIGNATURE_H_
#define NOMEN_CORE_ENVELOPE_SIGNATURE_H_

#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "core/base/purpose.h"
#include "core/symmetric/random.h"
#include "core/symmetric/running_hash.h"
#include "core/trust/endorsement.h"
#include "nomen/sign.h"

namespace nomen::envelope {

inline constexpr Purpose kSignaturePurpose = "nomen/v1/signature";
inline constexpr std::string_view kSignatureLabel = "NOMEN SIGNATURE";

class ContentHash final : public Sink {
 public:
  ContentHash();

  Status Write(ByteView bytes) override;
  Digest512 Finish() { return std::move(hash_).Finish(); }

 private:
  RunningSha512 hash_;
};

// Who says that they signed, and when. It comes before the signature in both formats.
struct Attribution {
  ByteView endorsement;
  Time time;

  static constexpr size_t SizeFor(size_t endorsement_size) { return 2 + endorsement_size + 8; }

  // Takes exactly its encoding, which must outlive it. Fails with kDamaged.
  static Result<Attribution> Parse(ByteView bytes);
  // Fails with kInvalidInput for a time outside the years 1970 to 9999.
  Result<Bytes> Encode() const;

  // What the device key signs.
  Bytes ForFile(const Digest512& content) const;
  Bytes ForMessage(const Digest512& content, const Digest512& header) const;
};

struct Expected {
  std::optional<Identity> from;  // With none, anyone will do.
  VerifyOptions options;
  Time now;
  // Other lists of that authority. A device that any of them has is refused too.
  std::span<const RevocationList> earlier = {};
};

// The endorsement, if its device is one whose signature would do. Fails with kDamaged, or with
// kInvalidInput for another authority's revocation list.
Result<trust::Endorsement> AcceptSigner(const Bundle& bundle, const Attribution& attribution,
                                        const Expected& expected);

Origin OriginOf(const Bundle& bundle, const trust::Endorsement& endorsement, Time time);

// nomen::Sign and nomen::Verify, at the given time and with the given randomness.
Result<Signature> SignAt(Time now, Random& random, const Signer& signer, Source& content);
Result<Origin> VerifyAt(Time now, const Bundle& bundle, const Identity& from,
                        const Signature& signature, Source& content, const VerifyOptions& options,
                        std::span<const RevocationList> earlier = {});

}  // namespace nomen::envelope

#endif  // NOMEN_CORE_ENVELOPE_SIGNATURE_H_

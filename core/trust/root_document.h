// What the bundle and the revocation list share: the root key signs each, each has a text form,
// and a later one replaces an earlier (docs/formats/trust.md).

#ifndef NOMEN_CORE_TRUST_ROOT_DOCUMENT_H_
#define NOMEN_CORE_TRUST_ROOT_DOCUMENT_H_

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/base/purpose.h"
#include "core/falcon/falcon.h"
#include "core/symmetric/random.h"
#include "nomen/bundle.h"
#include "nomen/revocations.h"

namespace nomen::trust {

inline constexpr const falcon::Params& kRootKeyParams = falcon::kFalcon1024;
inline constexpr std::chrono::days kRefreshInterval{90};

Fingerprint FingerprintOf(const falcon::PublicKey& root);

// The serial of a document signed at `now`.
uint64_t NextSerial(uint64_t previous, Time now);

// What tells one version of a document from another.
struct DocumentVersion {
  const Fingerprint& fingerprint;
  uint64_t serial;
  ByteView bytes;
};

struct RootDocument {
  struct Verified {
    Fingerprint fingerprint;
    ByteView body;  // Between the root key and the signature.
  };

  Purpose purpose;
  std::string_view label;    // Of its armor.
  std::string_view name;     // For errors.
  std::string_view command;  // The one of nomend that prints it.
  size_t max_size;
  size_t max_saved_size;

  // The binary form, given either.
  Result<Bytes> Unwrap(ByteView saved) const;
  Result<Verified> Verify(ByteView bytes) const;
  Result<Bytes> Sign(ByteView body, const falcon::PrivateKey& root, Random& random) const;

  Status CheckSuccession(const DocumentVersion& offered, const DocumentVersion& held) const;
  // `reason` continues "the <name> of authority <fingerprint> ".
  Error CannotReplace(const Fingerprint& fingerprint, const std::string& reason) const;
};

inline constexpr RootDocument kBundleDocument = {
    "nomen/v1/bundle", "NOMEN BUNDLE", "bundle", "bundle", Bundle::kMaxSize, Bundle::kMaxSavedSize};
inline constexpr RootDocument kRevocationsDocument = {
    "nomen/v1/revocations", "NOMEN REVOCATIONS",      "revocation list",
    "revocations",          RevocationList::kMaxSize, RevocationList::kMaxSavedSize};

}  // namespace nomen::trust

#endif  // NOMEN_CORE_TRUST_ROOT_DOCUMENT_H_

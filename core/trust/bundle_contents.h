// The fields inside a bundle, and how the authority signs them (docs/formats/trust.md).

#ifndef NOMEN_CORE_TRUST_BUNDLE_CONTENTS_H_
#define NOMEN_CORE_TRUST_BUNDLE_CONTENTS_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "core/falcon/falcon.h"
#include "core/ibe/kem.h"
#include "core/symmetric/random.h"
#include "core/trust/address.h"
#include "core/trust/extensions.h"
#include "core/trust/root_document.h"
#include "nomen/bundle.h"

namespace nomen::trust {

inline constexpr size_t kMaxGenerations = 1024;

// The values are those that the formats store.
enum class GenerationState : uint8_t {
  kServing = 1,
  kRetired = 2,
  kCompromised = 3,  // Retired, and its endorsements are void.
};

struct Generation {
  uint32_t number;
  GenerationState state;
  Time start;
  ibe::MasterPublicKey master_key;
  falcon::PublicKey endorsement_key;
};

// All that a client needs for the device flow.
struct OidcIssuer {
  std::string url;
  std::string client_id;
  std::string scope = "openid email";
  std::string client_secret = {};  // As public as the bundle. Most issuers need none.
};

// Those of a Bundle keep every rule of the format.
struct BundleContents {
  uint64_t serial = 0;
  Time refresh_by{};
  ParameterSet parameter_set = ParameterSet::kNtru2048;
  PeriodLength period_length = PeriodLength::kWeek;
  std::vector<Address> addresses{};
  std::vector<std::string> domains{};
  std::vector<Generation> generations{};
  std::string tls_name{};
  std::vector<Bytes> tls_anchors{};  // X.509 in DER, which only the TLS layer reads.
  std::vector<OidcIssuer> oidc_issuers{};
  std::vector<Extension> extensions{};

  const ibe::Params& params() const { return ibe::ParamsOf(parameter_set); }

  // The one that senders use.
  const Generation& current() const { return generations.back(); }

  // Null if there is none with that number.
  const Generation* FindGeneration(uint32_t number) const;

  // Moves `serial` and `refresh_by` on from the previous bundle's, for signing at `now`.
  void Stamp(Time now);
};

// Sorts the domains and drops repeated ones. Fails with kInvalidInput, and names the field, if
// the contents break another rule.
Result<Bundle> SignBundle(BundleContents contents, const falcon::PrivateKey& root, Random& random);

}  // namespace nomen::trust

#endif  // NOMEN_CORE_TRUST_BUNDLE_CONTENTS_H_

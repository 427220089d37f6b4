// Whose word the authority takes for an identity (docs/guides/enrol-certificate.md and
// enrol-oidc.md). This is plain data: MakeVerifier checks it.

#ifndef NOMEN_SERVER_AUTHN_SETTINGS_H_
#define NOMEN_SERVER_AUTHN_SETTINGS_H_

#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

namespace nomen::authn {

// One [[certificate_authority]] table.
struct CaSettings {
  std::filesystem::path file;      // PEM. Each certificate in it is trusted for these names.
  std::vector<std::string> names;  // Patterns; at least one.

  bool operator==(const CaSettings&) const = default;
};

// One [[oidc_issuer]] table.
struct IssuerSettings {
  std::string issuer;              // Exactly as tokens spell it.
  std::string client_id;           // For the device flow. With none, it serves token files alone.
  std::vector<std::string> names;  // Patterns; at least one.
  std::vector<std::string> audiences = {};   // None means `client_id`.
  std::vector<std::string> algorithms = {};  // None means all that Nomen supports.
  std::string claim = "email";               // The one that holds the identity.
  bool require_email_verified = true;
  std::chrono::seconds enrolment_lifetime = std::chrono::days(30);
  std::filesystem::path ca_file = {};    // For the issuer's TLS. Empty means the system's roots.
  std::vector<std::string> scopes = {};  // For the device flow. None means openid and email.
  // For issuers that ask one even of a program on a user's device. It goes into the bundle.
  std::string published_client_secret = {};

  bool operator==(const IssuerSettings&) const = default;
};

struct Settings {
  std::vector<CaSettings> cas = {};
  std::vector<IssuerSettings> issuers = {};

  bool operator==(const Settings&) const = default;
};

}  // namespace nomen::authn

#endif  // NOMEN_SERVER_AUTHN_SETTINGS_H_

// Which of a certificate's names are identities. Each must have the form of its own kind: a CA that
// is constrained in its email names could otherwise pass an address off as a DNS name.

#include <openssl/x509v3.h>

#include <algorithm>
#include <optional>
#include <set>
#include <string_view>

#include "authn/name.h"
#include "authn/x509.h"
#include "core/trust/address.h"

namespace nomen::authn::x509 {
namespace {

std::optional<Identity> AsciiName(const ASN1_IA5STRING* value) {
  const ByteView bytes(ASN1_STRING_get0_data(value),
                       static_cast<size_t>(ASN1_STRING_length(value)));
  if (std::ranges::any_of(bytes, [](uint8_t c) { return c > '~'; })) return std::nullopt;
  return StatedName(AsText(bytes));
}

// spiffe://trust-domain/segment/..., with no port, user, query, escape or relative segment.
bool IsSpiffeId(std::string_view name) {
  constexpr std::string_view kScheme = "spiffe://";
  constexpr std::string_view kAllowed =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_/";
  if (!name.starts_with(kScheme)) return false;
  name.remove_prefix(kScheme.size());
  if (name.find_first_not_of(kAllowed) != std::string_view::npos) return false;
  for (size_t segments = 1;; ++segments) {
    const std::string_view segment = name.substr(0, name.find('/'));
    if (segment.empty() || segment == "." || segment == "..") return false;
    if (segment.size() == name.size()) return segments > 1;
    name.remove_prefix(segment.size() + 1);
  }
}

}  // namespace

std::vector<Identity> NamesOf(const X509& certificate) {
  const ErrorScope errors;
  // Null too if the extension comes twice.
  const Owned<GENERAL_NAMES, GENERAL_NAMES_free> alternatives(static_cast<GENERAL_NAMES*>(
      X509_get_ext_d2i(&certificate, NID_subject_alt_name, nullptr, nullptr)));
  std::set<Identity> names;
  std::vector<std::optional<Identity>> uris;
  for (int i = 0; i < sk_GENERAL_NAME_num(alternatives.get()); ++i) {
    const GENERAL_NAME& alternative = *sk_GENERAL_NAME_value(alternatives.get(), i);
    if (alternative.type == GEN_EMAIL) {
      const std::optional<Identity> name = AsciiName(alternative.d.rfc822Name);
      if (name && name->domain()) names.insert(*name);
    } else if (alternative.type == GEN_DNS) {
      const std::optional<Identity> name = AsciiName(alternative.d.dNSName);
      if (name && trust::IsDnsName(name->text())) names.insert(*name);
    } else if (alternative.type == GEN_URI) {
      uris.push_back(AsciiName(alternative.d.uniformResourceIdentifier));
    }
  }
  // SPIFFE gives a certificate with several URIs no identity.
  if (uris.size() == 1 && uris[0] && IsSpiffeId(uris[0]->text())) names.insert(*uris[0]);
  return {names.begin(), names.end()};
}

}  // namespace nomen::authn::x509

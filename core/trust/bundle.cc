#include "nomen/bundle.h"

#include <algorithm>
#include <optional>

#include "core/base/armor.h"
#include "core/base/check.h"
#include "core/base/hex.h"
#include "core/base/text.h"
#include "core/symmetric/hash.h"
#include "core/trust/bundle_codec.h"
#include "core/trust/bundle_contents.h"
#include "core/trust/fields.h"

namespace nomen {
namespace {

constexpr Purpose kPurpose = "nomen/v1/bundle";
constexpr std::string_view kLabel = "NOMEN BUNDLE";
constexpr const char* kGetAnother =
    "ask the authority's operator for the output of `nomend bundle`";

Error TooLarge() { return {Code::kInvalidInput, "the bundle is over the limit of 16 MiB"}; }

Error Damaged() {
  return {Code::kDamaged, "the bundle was cut or changed after it was signed", kGetAnother};
}

}  // namespace

Result<Fingerprint> Fingerprint::Parse(std::string_view text) {
  WipedVector<uint8_t> digits;
  AppendWithoutSpace(text, digits);
  const std::optional<Bytes> bytes = FromHex(AsText(digits));
  if (!bytes || bytes->size() != kSize) {
    return Error(Code::kInvalidInput, "a fingerprint is 64 hexadecimal digits",
                 "ask the authority's operator for the one that `nomend status` shows");
  }
  return Fingerprint(Decoder(*bytes).Array<kSize>());
}

std::string Fingerprint::text() const { return ToHex(bytes_); }

struct Bundle::State {
  Bytes bytes;
  Fingerprint fingerprint;
  trust::BundleContents contents;
};

Result<Bundle> Bundle::Parse(ByteView saved) {
  if (AsText(saved).starts_with(kPurpose.text())) return ParseBinary(saved);
  if (saved.size() > kMaxSavedSize) return TooLarge();
  const Result<Bytes> bytes = Dearmor(kLabel, saved);
  if (bytes.ok()) return ParseBinary(*bytes);
  const Error& cause = bytes.error();
  return Error(cause.code, "cannot read a bundle: " + cause.message,
               cause.hint.empty() ? kGetAnother : cause.hint);
}

Result<Bundle> Bundle::ParseBinary(ByteView bytes) {
  if (bytes.size() > kMaxSize) return TooLarge();
  Decoder in(bytes);
  if (!in.Literal(kPurpose.text())) {
    return Error(Code::kInvalidInput, "this is not a bundle that this version of Nomen reads",
                 kGetAnother);
  }
  // The signature comes first, so that damage is reported as damage wherever it falls.
  constexpr size_t kSignatureSize = trust::kRootKeyParams.signature_size;
  const auto root = falcon::PublicKey::Parse(trust::kRootKeyParams,
                                             in.Fixed(trust::kRootKeyParams.public_key_size()));
  if (!root.ok() || in.rest().size() < kSignatureSize ||
      !root->Verify(bytes.first(bytes.size() - kSignatureSize), bytes.last(kSignatureSize))) {
    return Damaged();
  }
  auto contents = trust::ReadContents(in.Fixed(in.rest().size() - kSignatureSize));
  if (!contents.ok()) return trust::Malformed(Code::kInvalidInput, "bundle", contents.error());
  return Bundle(std::make_shared<const State>(
      State{{bytes.begin(), bytes.end()}, trust::FingerprintOf(*root), *std::move(contents)}));
}

ByteView Bundle::bytes() const { return state_->bytes; }
std::string Bundle::text() const { return Armor(kLabel, bytes()); }
const Fingerprint& Bundle::fingerprint() const { return state_->fingerprint; }
const trust::BundleContents& Bundle::contents() const { return state_->contents; }
uint64_t Bundle::serial() const { return contents().serial; }
Time Bundle::refresh_by() const { return contents().refresh_by; }
ParameterSet Bundle::parameter_set() const { return contents().parameter_set; }
PeriodLength Bundle::period_length() const { return contents().period_length; }
std::span<const std::string> Bundle::domains() const { return contents().domains; }

bool Bundle::Serves(const Identity& identity) const {
  const std::optional<std::string_view> domain = identity.domain();
  return !domain || domains().empty() || std::ranges::binary_search(domains(), *domain);
}

Status Bundle::MayReplace(const Bundle& held) const {
  const auto refuse = [this](const std::string& reason) {
    return Error(Code::kInvalidInput, "the bundle of authority " + fingerprint().text() + reason,
                 kGetAnother);
  };
  if (fingerprint() != held.fingerprint()) {
    return refuse(" cannot replace that of " + held.fingerprint().text());
  }
  if (serial() < held.serial()) {
    return refuse(" is older than the one already trusted: its serial is " +
                  std::to_string(serial()) + ", not " + std::to_string(held.serial()));
  }
  if (serial() == held.serial() && state_->bytes != held.state_->bytes) {
    return refuse(" differs from the one already trusted, which has the same serial");
  }
  if (parameter_set() != held.parameter_set() || period_length() != held.period_length()) {
    return refuse(" changes the parameter set or the period length, which are fixed");
  }
  return {};
}

namespace trust {

const Generation* BundleContents::FindGeneration(uint32_t number) const {
  return number >= 1 && number <= generations.size() ? &generations[number - 1] : nullptr;
}

void BundleContents::Stamp(Time now) {
  serial = std::max(serial + 1, SecondsOf(std::max(now, Time())));
  refresh_by = now + kRefreshInterval;
}

Fingerprint FingerprintOf(const falcon::PublicKey& root) {
  return Fingerprint(Hash("nomen/v1/fingerprint", {root.bytes()}));
}

Result<Bundle> SignBundle(BundleContents contents, const falcon::PrivateKey& root, Random& random) {
  NOMEN_CHECK(root.public_key().params().n() == kRootKeyParams.n());
  std::ranges::sort(contents.domains);
  contents.domains.erase(std::ranges::unique(contents.domains).begin(), contents.domains.end());

  Encoder out;
  out.Literal(kPurpose.text()).Fixed(root.public_key().bytes());
  if (const Status written = WriteContents(contents, out); !written.ok()) {
    return Error(Code::kInvalidInput, "cannot make the bundle: " + written.error().message);
  }
  NOMEN_ASSIGN(const Bytes signature, root.Sign(out.view(), random));
  return Bundle::ParseBinary(out.Fixed(signature).view());
}

}  // namespace trust
}  // namespace nomen

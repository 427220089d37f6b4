#include "nomen/bundle.h"

#include <algorithm>
#include <optional>

#include "core/base/armor.h"
#include "core/base/check.h"
#include "core/base/hex.h"
#include "core/base/text.h"
#include "core/trust/bundle_codec.h"
#include "core/trust/bundle_contents.h"
#include "core/trust/fields.h"

namespace nomen {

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
  NOMEN_ASSIGN(const Bytes bytes, trust::kBundleDocument.Unwrap(saved));
  return ParseBinary(bytes);
}

Result<Bundle> Bundle::ParseBinary(ByteView bytes) {
  NOMEN_ASSIGN(const auto verified, trust::kBundleDocument.Verify(bytes));
  auto contents = trust::ReadContents(verified.body);
  if (!contents.ok()) return trust::Malformed(Code::kInvalidInput, "bundle", contents.error());
  return Bundle(std::make_shared<const State>(
      State{{bytes.begin(), bytes.end()}, verified.fingerprint, *std::move(contents)}));
}

ByteView Bundle::bytes() const { return state_->bytes; }
std::string Bundle::text() const { return Armor(trust::kBundleDocument.label, bytes()); }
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
  NOMEN_TRY(trust::kBundleDocument.CheckSuccession(
      {fingerprint(), serial(), bytes()}, {held.fingerprint(), held.serial(), held.bytes()}));
  if (parameter_set() != held.parameter_set() || period_length() != held.period_length()) {
    return trust::kBundleDocument.CannotReplace(
        fingerprint(), "changes the parameter set or the period length, which are fixed");
  }
  // An authority that has gone back to an old copy of its store still signs with later serials.
  for (const trust::Generation& was : held.contents().generations) {
    const trust::Generation* now = contents().FindGeneration(was.number);
    if (was.state == trust::GenerationState::kCompromised && now != nullptr &&
        now->state != was.state && now->master_key.id() == was.master_key.id()) {
      return trust::kBundleDocument.CannotReplace(
          fingerprint(),
          "no longer says that generation " + std::to_string(was.number) + " is compromised");
    }
  }
  return {};
}

namespace trust {

const Generation* BundleContents::FindGeneration(uint32_t number) const {
  return number >= 1 && number <= generations.size() ? &generations[number - 1] : nullptr;
}

void BundleContents::Stamp(Time now) {
  serial = NextSerial(serial, now);
  refresh_by = now + kRefreshInterval;
}

Result<Bundle> SignBundle(BundleContents contents, const falcon::PrivateKey& root, Random& random) {
  std::ranges::sort(contents.domains);
  contents.domains.erase(std::ranges::unique(contents.domains).begin(), contents.domains.end());

  Encoder out;
  if (const Status written = WriteContents(contents, out); !written.ok()) {
    return Error(Code::kInvalidInput, "cannot make the bundle: " + written.error().message);
  }
  NOMEN_ASSIGN(const Bytes bytes, kBundleDocument.Sign(out.view(), root, random));
  return Bundle::ParseBinary(bytes);
}

}  // namespace trust
}  // namespace nomen

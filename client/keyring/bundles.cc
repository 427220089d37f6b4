// The part of Home that keeps bundles.

#include "client/keyring/home.h"
#include "client/keyring/layout.h"
#include "client/keyring/record.h"

namespace nomen::keyring {
namespace {

Result<std::optional<Bundle>> ReadBundle(const Store& store, const Fingerprint& authority) {
  const std::string name = Under(authority, "bundle");
  NOMEN_ASSIGN(const std::optional<SecretBytes> body, ReadRecord(store, name));
  if (!body.has_value()) return std::nullopt;
  Result<Bundle> bundle = Bundle::ParseBinary(body->Expose());
  // The checksum held, so a version that knows more extensions may have stored this one.
  if (!bundle.ok()) {
    return Error(Code::kFailed,
                 "the keyring's file " + store.Describe(name) + ": " + bundle.error().message,
                 bundle.error().hint);
  }
  if (bundle->fingerprint() != authority) return DamagedRecord(store, name);
  return *std::move(bundle);
}

}  // namespace

Result<std::vector<Fingerprint>> Home::Authorities() const {
  NOMEN_ASSIGN(const std::vector<std::string> folders, ListHashes(*store_, kAuthorities));
  std::vector<Fingerprint> authorities;
  for (const std::string& folder : folders) {
    NOMEN_ASSIGN(const Fingerprint authority, Fingerprint::Parse(folder));
    // An enrolment that never succeeded leaves a folder with no bundle.
    NOMEN_ASSIGN(const std::vector<std::string> files, store_->List(Join(kAuthorities, folder)));
    if (std::ranges::binary_search(files, std::string("bundle"))) authorities.push_back(authority);
  }
  return authorities;
}

Result<std::optional<Bundle>> Home::FindBundle(const Fingerprint& authority) const {
  Result<std::optional<Bundle>> bundle = ReadBundle(*store_, authority);
  if (bundle.ok()) return bundle;
  return WithRemedy(bundle.error(), "replace it with `nomen trust`; the keys are not affected");
}

Result<Bundle> Home::GetBundle(const Fingerprint& authority) const {
  NOMEN_ASSIGN(std::optional<Bundle> bundle, FindBundle(authority));
  if (bundle.has_value()) return *std::move(bundle);
  return Error(Code::kInvalidInput, "the authority " + authority.text() + " is not trusted here",
               "run `nomen trust` with its bundle");
}

Result<std::optional<Bundle>> Home::FindFloor(const Fingerprint& authority) const {
  Result<std::optional<Bundle>> bundle = ReadBundle(*store_, authority);
  if (bundle.code() == Code::kDamaged) return std::nullopt;
  return bundle;
}

Result<Trusted> Home::Trust(const Bundle& bundle) {
  const auto compare = [&]() -> Result<Trusted> {
    NOMEN_ASSIGN(const std::optional<Bundle> floor, FindFloor(bundle.fingerprint()));
    if (!floor.has_value()) return Trusted::kAdded;
    NOMEN_TRY(bundle.MayReplace(*floor));
    return bundle.serial() == floor->serial() ? Trusted::kUnchanged : Trusted::kUpdated;
  };
  // First without the lock, so that a bundle that changes nothing needs no write access.
  NOMEN_ASSIGN(Trusted outcome, compare());
  if (outcome == Trusted::kUnchanged) return outcome;
  NOMEN_TRY(store_->Exclusively([&]() -> Status {
    NOMEN_ASSIGN(outcome, compare());
    return WriteRecord(*store_, Under(bundle.fingerprint(), "bundle"), bundle.bytes());
  }));
  return outcome;
}

}  // namespace nomen::keyring

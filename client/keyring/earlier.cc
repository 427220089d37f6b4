// The part of Home that keeps what an authority signed before it went back to an old copy of its
// store. It goes on signing with later serials, so those alone would make a keyring forget.

#include "client/keyring/earlier.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "client/keyring/home.h"
#include "client/keyring/layout.h"
#include "core/base/check.h"
#include "core/envelope/encrypt.h"
#include "core/trust/bundle_contents.h"
#include "core/trust/revocation_contents.h"

namespace nomen::keyring {
namespace {

constexpr const char* kFolder = "earlier";
constexpr std::string_view kBundlePrefix = "bundle-";
constexpr std::string_view kListPrefix = "revocations-";

std::string FileOf(const Fingerprint& authority, std::string_view prefix, uint64_t serial) {
  return Join(Under(authority, kFolder), std::string(prefix) + std::to_string(serial));
}
std::string FileOf(const Bundle& bundle) {
  return FileOf(bundle.fingerprint(), kBundlePrefix, bundle.serial());
}
std::string FileOf(const RevocationList& list) {
  return FileOf(list.fingerprint(), kListPrefix, list.serial());
}

bool Forgets(const Bundle& later, const Bundle& earlier) {
  return std::ranges::any_of(earlier.contents().generations, [&](const trust::Generation& was) {
    const trust::Generation* now = later.contents().FindGeneration(was.number);
    return now == nullptr || now->master_key.id() != was.master_key.id();
  });
}

bool Forgets(const RevocationList& later, const RevocationList& earlier) {
  const trust::RevocationContents& now = later.contents();
  const auto lost = [&](const trust::RevokedName& was) {
    const auto found = std::ranges::lower_bound(now.names, was.hash, {}, &trust::RevokedName::hash);
    return found == now.names.end() || found->hash != was.hash || found->revoked < was.revoked;
  };
  return !std::ranges::includes(now.devices, earlier.contents().devices) ||
         std::ranges::any_of(earlier.contents().names, lost);
}

template <typename Document>
Result<std::vector<Document>> ReadAll(const Store& store, const Fingerprint& authority,
                                      std::string_view prefix) {
  const std::string folder = Under(authority, kFolder);
  NOMEN_ASSIGN(const std::vector<std::string> files, store.List(folder));
  std::vector<Document> documents;
  for (const std::string& file : files) {
    if (!file.starts_with(prefix) ||
        file.find_first_not_of("0123456789", prefix.size()) != std::string::npos) {
      continue;
    }
    const std::string name = Join(folder, file);
    NOMEN_ASSIGN(const std::optional<SecretBytes> bytes, store.Read(name));
    if (!bytes.has_value()) continue;
    Result<Document> document = Document::ParseBinary(bytes->Expose());
    if (!document.ok() || FileOf(*document) != name) {
      return Error(Code::kFailed, "the keyring's file " + store.Describe(name) + " is damaged",
                   "restore it from a backup, or delete it to forget what only it says");
    }
    documents.push_back(*std::move(document));
  }
  return documents;
}

// With no record around it, so that it can go to `nomend restore` as it is.
template <typename Document>
Status KeepIfForgotten(Store& store, const Document& held, const Document& later) {
  return Forgets(later, held) ? store.Write(FileOf(held), held.bytes()) : Status();
}

}  // namespace

Status MakeWayFor(Store& store, const Bundle& later, const std::optional<Bundle>& held) {
  NOMEN_ASSIGN(const auto bundles, ReadAll<Bundle>(store, later.fingerprint(), kBundlePrefix));
  for (const Bundle& earlier : bundles) {
    // Not kInvalidInput, which callers take to mean that a newer one has come meanwhile.
    if (const Status status = later.MayReplace(earlier); !status.ok()) {
      return Error(Code::kUnauthenticated, status.error().message, "tell the authority's operator");
    }
  }
  return held.has_value() ? KeepIfForgotten(store, *held, later) : Status();
}

Status MakeWayFor(Store& store, const RevocationList& later,
                  const std::optional<RevocationList>& held) {
  return held.has_value() ? KeepIfForgotten(store, *held, later) : Status();
}

Result<std::vector<RevocationList>> Home::EarlierRevocations(const Fingerprint& authority) const {
  return ReadAll<RevocationList>(*store_, authority, kListPrefix);
}

Result<std::vector<Error>> Home::Setbacks(const Fingerprint& authority) const {
  NOMEN_ASSIGN(const auto bundles, ReadAll<Bundle>(*store_, authority, kBundlePrefix));
  NOMEN_ASSIGN(const auto lists, EarlierRevocations(authority));
  std::vector<Error> setbacks;
  if (bundles.empty() && lists.empty()) return setbacks;

  NOMEN_ASSIGN(const Bundle bundle, GetBundle(authority));
  NOMEN_ASSIGN(const std::optional<RevocationList> list, FindRevocations(authority));
  const auto add = [&](const std::string& lost, const std::string& file) {
    setbacks.emplace_back(
        Code::kFailed,
        envelope::AuthorityName(bundle) + " has gone back to an earlier state, and " + lost,
        "tell its operator, who may need " + store_->Describe(file));
  };
  for (const Bundle& earlier : bundles) {
    if (!Forgets(bundle, earlier)) continue;
    add("has lost a generation, whose messages do not open", FileOf(earlier));
  }
  for (const RevocationList& earlier : lists) {
    if (!list.has_value() || !Forgets(*list, earlier)) continue;
    add("has undone revocations", FileOf(earlier));
  }
  return setbacks;
}

}  // namespace nomen::keyring

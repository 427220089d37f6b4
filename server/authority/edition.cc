#include "server/authority/edition.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "core/base/check.h"
#include "core/trust/bundle_contents.h"

namespace nomen::authority {
namespace {

Error Broken(std::string what) {
  return {Code::kFailed, std::move(what), "restore the authority from a backup"};
}

Result<GenerationKeys> LoadKeys(store::Reader& reader, const Vault& vault, const Bundle& bundle,
                                const trust::Generation& generation) {
  const std::string name = "generation " + std::to_string(generation.number);
  NOMEN_ASSIGN(const auto row, reader.FindGeneration(generation.number));
  if (!row) return Broken("the store lacks the keys of " + name);

  NOMEN_ASSIGN(const SecretBytes master_secret,
               vault.Open(MasterKeyBox(bundle.fingerprint(), row->number), row->master_key_box));
  const Result<ibe::MasterKey> master = ibe::MasterKey::Parse(master_secret.Expose());
  if (!master.ok()) {
    return Error(Code::kFailed, "refusing to serve " + name + ": " + master.error().message,
                 master.error().hint);
  }
  NOMEN_ASSIGN(
      const SecretBytes endorsement_secret,
      vault.Open(EndorsementKeyBox(bundle.fingerprint(), row->number), row->endorsement_key_box));
  const Result<falcon::PrivateKey> endorsement =
      falcon::PrivateKey::Parse(bundle.contents().params().signatures, endorsement_secret.Expose());

  if (!endorsement.ok() || master->public_key().id() != generation.master_key.id() ||
      !std::ranges::equal(endorsement->public_key().bytes(), generation.endorsement_key.bytes())) {
    return Broken("the stored keys of " + name + " are not those in the bundle");
  }
  return GenerationKeys{*master, *endorsement};
}

// The stored document, or nothing if `known` is no older. `known` may be null.
template <typename Signed>
store::Found<Signed> LoadDocument(store::Reader& reader, store::Document kind,
                                  const std::string& name, const Signed* known) {
  NOMEN_ASSIGN(const auto row, reader.FindDocument(kind, known ? known->serial() : 0));
  if (!row) {
    if (known) return std::nullopt;
    return Broken("the store holds no " + name);
  }
  Result<Signed> document = Signed::ParseBinary(row->body);
  if (!document.ok() || document->serial() != row->serial ||
      (known && document->fingerprint() != known->fingerprint())) {
    return Broken("the stored " + name + " has been altered");
  }
  return *std::move(document);
}

}  // namespace

bool IsLater(const Edition& a, const Edition& b) {
  const std::pair ours(a.bundle.serial(), a.revocations.serial());
  const std::pair theirs(b.bundle.serial(), b.revocations.serial());
  return ours != theirs && ours.first >= theirs.first && ours.second >= theirs.second;
}

Result<SharedEdition> LoadEdition(store::Reader& reader, const Vault& vault,
                                  const SharedEdition& known) {
  NOMEN_ASSIGN(const auto bundle, LoadDocument(reader, store::Document::kBundle, "bundle",
                                               known ? &known->bundle : nullptr));
  NOMEN_ASSIGN(const auto list,
               LoadDocument(reader, store::Document::kRevocations, "revocation list",
                            known ? &known->revocations : nullptr));
  if (!bundle && !list) return known;
  NOMEN_CHECK(known != nullptr || (bundle && list));

  Edition edition{.bundle = known ? bundle.value_or(known->bundle) : *bundle,
                  .revocations = known ? list.value_or(known->revocations) : *list,
                  .serving = {}};
  for (const trust::Generation& generation : edition.bundle.contents().generations) {
    if (generation.state != trust::GenerationState::kServing) continue;
    if (known && known->serving.contains(generation.number)) {
      edition.serving.emplace(generation.number, known->serving.at(generation.number));
    } else {
      NOMEN_ASSIGN(GenerationKeys keys, LoadKeys(reader, vault, edition.bundle, generation));
      edition.serving.emplace(generation.number, std::move(keys));
    }
  }
  // The boxes that opened name the bundle's fingerprint, so that one is this authority's.
  if (edition.revocations.fingerprint() != edition.bundle.fingerprint()) {
    return Broken("the stored revocation list is another authority's");
  }
  return std::make_shared<const Edition>(std::move(edition));
}

}  // namespace nomen::authority

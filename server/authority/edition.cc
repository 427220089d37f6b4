#include "server/authority/edition.h"

#include <algorithm>
#include <string>
#include <utility>

#include "core/base/check.h"
#include "core/trust/bundle_contents.h"

namespace nomen::authority {
namespace {

Error Broken(std::string what) {
  return {Code::kFailed, std::move(what), "restore the state directory from a copy"};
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

}  // namespace

Result<SharedEdition> LoadEdition(store::Reader& reader, const Vault& vault,
                                  const SharedEdition& known) {
  NOMEN_ASSIGN(const auto row,
               reader.FindDocument(store::Document::kBundle, known ? known->bundle.serial() : 0));
  if (!row) {
    if (known) return known;
    return Broken("the store holds no bundle");
  }
  const Result<Bundle> bundle = Bundle::ParseBinary(row->body);
  if (!bundle.ok() || bundle->serial() != row->serial ||
      (known && bundle->fingerprint() != known->bundle.fingerprint())) {
    return Broken("the stored bundle has been altered");
  }

  Edition edition{.bundle = *bundle, .serving = {}};
  for (const trust::Generation& generation : bundle->contents().generations) {
    if (generation.state != trust::GenerationState::kServing) continue;
    if (known && known->serving.contains(generation.number)) {
      edition.serving.emplace(generation.number, known->serving.at(generation.number));
    } else {
      NOMEN_ASSIGN(GenerationKeys keys, LoadKeys(reader, vault, *bundle, generation));
      edition.serving.emplace(generation.number, std::move(keys));
    }
  }
  return std::make_shared<const Edition>(std::move(edition));
}

}  // namespace nomen::authority

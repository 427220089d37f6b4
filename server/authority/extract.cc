#include "server/authority/extract.h"

#include <string>
#include <utility>

#include "core/base/check.h"

namespace nomen::authority {

Result<Extracted> Extract(const Edition& edition, std::span<const trust::KeyName> names,
                          const Vault& vault, Health& health) {
  Extracted extracted{std::vector<SecretBytes>(names.size()),
                      std::vector<store::LedgerRow>(names.size())};
  for (const auto& [generation, secrets] : edition.serving) {
    std::vector<size_t> places;
    std::vector<ibe::Label> labels;
    for (size_t i = 0; i < names.size(); ++i) {
      if (names[i].generation != generation) continue;
      places.push_back(i);
      labels.push_back(secrets.master.public_key().LabelOf(names[i].period, names[i].identity));
    }
    Result<std::vector<SecretBytes>> keys = secrets.master.ExtractBatch(labels, Cores::kOne);
    if (!keys.ok()) {
      const std::string what = "an extraction failed in generation " + std::to_string(generation) +
                               ": " + keys.error().message;
      health.RaiseAlarm(what);
      return Error(Code::kFailed, what, "tell the authority's operator");
    }
    for (size_t i = 0; i < places.size(); ++i) {
      const trust::KeyName& name = names[places[i]];
      SecretBytes& key = extracted.keys[places[i]] = std::move((*keys)[i]);
      extracted.rows[places[i]] = {name.identity.text(), generation, name.period.start(),
                                   vault.DigestOf(labels[i], key)};
    }
  }
  for (const store::LedgerRow& row : extracted.rows) NOMEN_CHECK(!row.identity.empty());
  return extracted;
}

}  // namespace nomen::authority

// The part of Home that keeps user keys.

#include <charconv>
#include <tuple>

#include "client/keyring/home.h"
#include "client/keyring/layout.h"
#include "client/keyring/record.h"
#include "core/base/codec.h"
#include "core/trust/bundle_contents.h"

namespace nomen::keyring {
namespace {

struct StoredKey {
  Identity identity;
  SecretBytes secret;
};

struct Slot {
  uint32_t generation;
  Period period;
};

std::string FileNameOf(const Slot& slot) {
  return std::to_string(slot.generation) + "_" + slot.period.text();
}

std::optional<Slot> SlotOf(std::string_view file) {
  uint32_t generation = 0;
  std::from_chars(file.data(), file.data() + file.size(), generation);
  const Result<Period> period = Period::Parse(file.substr(file.find('_') + 1));
  if (!period.ok() || FileNameOf(Slot{generation, *period}) != file) return std::nullopt;
  return Slot{generation, *period};
}

Result<std::optional<StoredKey>> ReadKey(const Store& store, const std::string& name) {
  NOMEN_ASSIGN(const std::optional<SecretBytes> body, ReadRecord(store, name));
  if (!body.has_value()) return std::nullopt;
  Decoder in(body->Expose());
  Result<Identity> identity = Identity::ParseCanonical(in.Text8());
  const ByteView secret = in.Bytes16();
  if (!in.done() || !identity.ok()) return DamagedRecord(store, name);
  return StoredKey{*std::move(identity), SecretBytes(secret)};
}

Result<std::optional<HeldKey>> LoadKey(const Store& store, const std::string& name,
                                       const ibe::MasterPublicKey& master, const Period& period) {
  NOMEN_ASSIGN(std::optional<StoredKey> stored, ReadKey(store, name));
  if (!stored.has_value()) return std::nullopt;
  Result<ibe::UserKey> key = ibe::UserKey::Parse(master, master.LabelOf(period, stored->identity),
                                                 stored->secret.Expose());
  if (!key.ok()) return DamagedRecord(store, name);
  return HeldKey{std::move(stored->identity), *std::move(key)};
}

}  // namespace

Result<std::vector<Result<HeldKey>>> Home::FindKeys(const Bundle& bundle, uint32_t generation,
                                                    const Period& period,
                                                    const Names& names) const {
  std::vector<Result<HeldKey>> keys;
  const trust::Generation* known = bundle.contents().FindGeneration(generation);
  if (known == nullptr) return keys;
  NOMEN_ASSIGN(const std::vector<std::string> folders,
               PathsOf(*store_, Under(bundle.fingerprint(), "keys"), names));
  const std::string file = FileNameOf(Slot{generation, period});
  for (const std::string& folder : folders) {
    Result<std::optional<HeldKey>> key =
        LoadKey(*store_, Join(folder, file), known->master_key, period);
    if (!key.ok()) {
      keys.emplace_back(WithRemedy(key.error(), "fetch that key again"));
    } else if (key->has_value()) {
      keys.emplace_back(**std::move(key));
    }
  }
  return keys;
}

Status Home::AddKeys(const Fingerprint& authority, std::span<const trust::DeliveredKey> keys) {
  std::vector<File> files;
  files.reserve(keys.size());
  for (const auto& [name, key, secret] : keys) {
    const std::string folder = Join(Under(authority, "keys"), FileNameOf(name.identity));
    files.push_back(
        MakeRecord(Join(folder, FileNameOf(Slot{name.generation, name.period})),
                   Encoder().Text8(name.identity.text()).Bytes16(secret.Expose()).view()));
  }
  return store_->Exclusively([&] { return store_->WriteReplaceable(files); });
}

Result<std::vector<trust::KeyName>> Home::ListKeys(const Fingerprint& authority) const {
  NOMEN_ASSIGN(const std::vector<std::string> folders,
               PathsOf(*store_, Under(authority, "keys"), std::nullopt));
  std::vector<trust::KeyName> names;
  for (const std::string& folder : folders) {
    NOMEN_ASSIGN(const std::vector<std::string> files, store_->List(folder));
    std::optional<StoredKey> sample;  // The first sound key says whose folder this is.
    for (const std::string& file : files) {
      const std::optional<Slot> slot = SlotOf(file);
      if (!slot.has_value()) continue;
      if (!sample.has_value()) {
        Result<std::optional<StoredKey>> read = ReadKey(*store_, Join(folder, file));
        if (read.code() == Code::kDamaged) continue;
        NOMEN_ASSIGN(sample, std::move(read));
      }
      if (sample.has_value()) names.push_back({slot->generation, slot->period, sample->identity});
    }
  }
  std::ranges::sort(names, {}, [](const trust::KeyName& name) {
    return std::tie(name.identity, name.generation, name.period);
  });
  return names;
}

}  // namespace nomen::keyring

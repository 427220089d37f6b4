#include "server/backup/documents.h"

#include <algorithm>
#include <map>
#include <string>

namespace nomen::backup {

Result<trust::BundleContents> JoinBundles(std::vector<Bundle> bundles) {
  std::ranges::stable_sort(bundles, {}, &Bundle::serial);
  std::map<uint32_t, trust::Generation> generations;
  for (const Bundle& bundle : bundles) {
    for (const trust::Generation& generation : bundle.contents().generations) {
      trust::Generation& joined =
          generations.try_emplace(generation.number, generation).first->second;
      if (joined.master_key.id() != generation.master_key.id()) {
        return Error(Code::kInvalidInput,
                     "two of the bundles have different keys for generation " +
                         std::to_string(generation.number),
                     "the authority was restored and rotated in between; use a backup, a store "
                     "and a bundle from the same side of that");
      }
      joined.state = std::max(joined.state, generation.state);
    }
  }
  trust::BundleContents contents = bundles.back().contents();
  contents.generations.clear();
  for (const auto& [number, generation] : generations) contents.generations.push_back(generation);
  return contents;
}

trust::RevocationContents JoinRevocations(std::vector<RevocationList> lists) {
  std::ranges::stable_sort(lists, {}, &RevocationList::serial);
  trust::RevocationContents contents{.serial = lists.back().serial(),
                                     .extensions = lists.back().contents().extensions};
  std::map<Digest, trust::RevokedName> names;
  for (const RevocationList& list : lists) {
    const trust::RevocationContents& each = list.contents();
    contents.devices.insert(contents.devices.end(), each.devices.begin(), each.devices.end());
    contents.proofs.insert(contents.proofs.end(), each.proofs.begin(), each.proofs.end());
    for (const trust::RevokedName& name : each.names) {
      trust::RevokedName& joined = names.try_emplace(name.hash, name).first->second;
      // Only a list that knows of the latest revocation can say that it is over.
      if (name.revoked >= joined.revoked) {
        joined.revoked = name.revoked;
        joined.in_force = name.in_force;
      }
      joined.floor_generation = std::max(joined.floor_generation, name.floor_generation);
      joined.floor_time = std::max(joined.floor_time, name.floor_time);
    }
  }
  for (const auto& [hash, name] : names) contents.names.push_back(name);
  return contents;
}

}  // namespace nomen::backup

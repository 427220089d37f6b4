// The names of a keyring's files (docs/formats/keyring.md), and what the code for each kind shares.

#ifndef NOMEN_CLIENT_KEYRING_LAYOUT_H_
#define NOMEN_CLIENT_KEYRING_LAYOUT_H_

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "client/keyring/home.h"
#include "core/base/check.h"
#include "core/base/hex.h"
#include "core/symmetric/hash.h"

namespace nomen::keyring {

inline constexpr const char* kAuthorities = "authorities";

inline std::string Join(std::string folder, std::string_view name) {
  return std::move(folder.append("/").append(name));
}

inline std::string Under(const Fingerprint& authority, std::string_view name) {
  return Join(Join(kAuthorities, authority.text()), name);
}

// An identity may hold any character and fill a whole file name, so files go by its hash.
inline std::string FileNameOf(const Identity& identity) {
  return ToHex(Hash("nomen/v1/name-file", {AsBytes(identity.text())}));
}

// The entries that are named by a hash. Whatever else a backup or an editor left is passed over.
inline Result<std::vector<std::string>> ListHashes(const Store& store, const std::string& folder) {
  NOMEN_ASSIGN(std::vector<std::string> entries, store.List(folder));
  std::erase_if(entries, [](const std::string& entry) {
    return entry.size() != 2 * sizeof(Digest) ||
           entry.find_first_not_of("0123456789abcdef") != std::string::npos;
  });
  return entries;
}

// Where in `folder` the files of these names would be.
inline Result<std::vector<std::string>> PathsOf(const Store& store, const std::string& folder,
                                                const Names& names) {
  std::vector<std::string> paths;
  if (names.has_value()) {
    paths.resize(names->size());
    std::ranges::transform(*names, paths.begin(), FileNameOf);
  } else {
    NOMEN_ASSIGN(paths, ListHashes(store, folder));
  }
  for (std::string& path : paths) path = Join(folder, path);
  return paths;
}

// To callers, kDamaged means a message. So a damaged file leaves the keyring as kFailed.
inline Error WithRemedy(const Error& error, const char* remedy) {
  return error.code == Code::kDamaged ? Error(Code::kFailed, error.message, remedy) : error;
}

}  // namespace nomen::keyring

#endif  // NOMEN_CLIENT_KEYRING_LAYOUT_H_

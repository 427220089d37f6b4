// p11-kit, which parses PKCS#11 URIs and loads modules. It is itself loaded at its first use, so
// that a program that uses no token neither needs it nor waits for it.

#ifndef NOMEN_SEAL_P11_KIT_H_
#define NOMEN_SEAL_P11_KIT_H_

#include <p11-kit/p11-kit.h>
#include <p11-kit/uri.h>

#include <memory>
#include <string>

#include "nomen/result.h"

#define NOMEN_P11_KIT_FUNCTIONS(F) \
  F(message)                       \
  F(module_finalize)               \
  F(module_get_name)               \
  F(module_initialize)             \
  F(module_load)                   \
  F(module_release)                \
  F(modules_load)                  \
  F(modules_release)               \
  F(strerror)                      \
  F(uri_any_unrecognized)          \
  F(uri_free)                      \
  F(uri_get_attribute)             \
  F(uri_get_module_name)           \
  F(uri_get_module_path)           \
  F(uri_get_slot_id)               \
  F(uri_match_module_info)         \
  F(uri_match_slot_info)           \
  F(uri_match_token_info)          \
  F(uri_new)                       \
  F(uri_parse)

namespace nomen::seal {

struct P11Kit {
  // NOLINTNEXTLINE(bugprone-macro-parentheses): it names a member.
#define NOMEN_MEMBER(name) decltype(&p11_kit_##name) name = nullptr;
  NOMEN_P11_KIT_FUNCTIONS(NOMEN_MEMBER)
#undef NOMEN_MEMBER
};

// It stays loaded.
Result<const P11Kit*> LoadP11Kit();

using Uri = std::unique_ptr<P11KitUri, void (*)(P11KitUri*)>;

// Fails with kInvalidInput unless it names a secret key and holds no PIN. No error repeats it.
Result<Uri> ParseUri(const P11Kit& kit, const std::string& text);

}  // namespace nomen::seal

#endif  // NOMEN_SEAL_P11_KIT_H_

#include "seal/p11_kit.h"

#include <dlfcn.h>

#include <algorithm>
#include <cctype>
#include <cstring>
#include <optional>

#include "core/base/check.h"

namespace nomen::seal {
namespace {

std::optional<P11Kit> Load() {
  void* library = dlopen("libp11-kit.so.0", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) return std::nullopt;
  P11Kit kit;
#define NOMEN_FIND(name)                                                             \
  kit.name = reinterpret_cast<decltype(kit.name)>(dlsym(library, "p11_kit_" #name)); \
  if (kit.name == nullptr) return std::nullopt;
  NOMEN_P11_KIT_FUNCTIONS(NOMEN_FIND)
#undef NOMEN_FIND
  return kit;
}

// Not by p11-kit's reading, which skips what it does not know: the URI is shown and stored.
bool MentionsPin(std::string text) {
  std::erase_if(text, [](unsigned char c) { return std::isspace(c) != 0; });
  std::ranges::transform(text, text.begin(),
                         [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  return std::ranges::any_of(
      std::initializer_list<const char*>{"pin-value=", "pin-source=", "pinfile="},
      [&](const char* name) { return text.find(name) != std::string::npos; });
}

}  // namespace

Result<const P11Kit*> LoadP11Kit() {
  static const std::optional<P11Kit> kit = Load();
  if (kit) return &*kit;
  return Error(Code::kFailed, "cannot load libp11-kit.so.0, which the pkcs11 seal needs",
               "install p11-kit");
}

Result<Uri> ParseUri(const P11Kit& kit, const std::string& text) {
  const char* example = "write it as 'pkcs11:token=LABEL;object=LABEL?module-path=FILE', in quotes";
  if (MentionsPin(text)) {
    return Error(Code::kInvalidInput, "the PKCS#11 URI must not hold or name a PIN",
                 "pass the PIN with --pin-file or --pin-fd");
  }
  Uri uri(kit.uri_new(), kit.uri_free);
  NOMEN_CHECK(uri != nullptr);
  if (text.find('\0') != std::string::npos ||
      kit.uri_parse(text.c_str(), P11_KIT_URI_FOR_ANY, uri.get()) != P11_KIT_URI_OK) {
    return Error(Code::kInvalidInput, "the PKCS#11 URI is malformed", example);
  }
  if (kit.uri_any_unrecognized(uri.get()) != 0) {
    return Error(Code::kInvalidInput, "the PKCS#11 URI has an unknown attribute", example);
  }
  if (kit.uri_get_attribute(uri.get(), CKA_LABEL) == nullptr &&
      kit.uri_get_attribute(uri.get(), CKA_ID) == nullptr) {
    return Error(Code::kInvalidInput, "the PKCS#11 URI names no key, by object or by id", example);
  }
  const CK_OBJECT_CLASS secret = CKO_SECRET_KEY;
  const CK_ATTRIBUTE* type = kit.uri_get_attribute(uri.get(), CKA_CLASS);
  if (type != nullptr && std::memcmp(type->pValue, &secret, sizeof(secret)) != 0) {
    return Error(Code::kInvalidInput, "the PKCS#11 URI names something other than a secret key",
                 "leave out its type");
  }
  // p11-kit would look for a relative one in its own directory, which is not what it seems to say.
  const char* module = kit.uri_get_module_path(uri.get());
  if (module != nullptr && module[0] != '/') {
    return Error(Code::kInvalidInput, "the module-path of the PKCS#11 URI is not absolute");
  }
  return uri;
}

}  // namespace nomen::seal

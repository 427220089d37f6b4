#include "core/trust/extensions.h"

#include "core/base/check.h"
#include "core/trust/fields.h"
#include "nomen/bundle.h"

namespace nomen::trust {

Status CheckExtensions(std::span<const Extension> extensions) {
  constexpr uint16_t kFirstCritical = 0x8000;
  NOMEN_TRY(Require(extensions.size() <= UINT8_MAX, "it has over 255 extensions"));
  int previous = -1;
  for (const Extension& extension : extensions) {
    NOMEN_TRY(Require(extension.type > previous, "its extensions are out of order"));
    if (extension.type >= kFirstCritical) return Unknown("extension", extension.type);
    NOMEN_TRY(Require(extension.body.size() <= Bundle::kMaxSize, "an extension is over 16 MiB"));
    previous = extension.type;
  }
  return {};
}

void WriteExtensions(std::span<const Extension> extensions, Encoder& out) {
  out.U8(static_cast<uint8_t>(extensions.size()));
  for (const Extension& extension : extensions) out.U16(extension.type).Bytes32(extension.body);
}

std::vector<Extension> ReadExtensions(Decoder& in) {
  std::vector<Extension> extensions;
  for (size_t left = in.U8(); left > 0 && in.ok(); --left) {
    const uint16_t type = in.U16();
    const ByteView body = in.Bytes32();
    extensions.push_back({type, {body.begin(), body.end()}});
  }
  return extensions;
}

}  // namespace nomen::trust

#include "core/base/printable.h"

#include <unictype.h>
#include <unistr.h>

#include "core/base/hex.h"
#include "nomen/bytes.h"

namespace nomen {

std::string Printable(std::string_view text) {
  std::string shown;
  for (ByteView rest = AsBytes(text); !rest.empty();) {
    ucs4_t character = 0;
    const int size = u8_mbtoucr(&character, rest.data(), rest.size());
    const bool harmless =
        size > 0 && !uc_is_cntrl(character) && !uc_is_property_bidi_control(character);
    const ByteView taken = rest.first(harmless ? static_cast<size_t>(size) : 1);
    shown += harmless ? std::string(AsText(taken)) : "\\x" + ToHex(taken);
    rest = rest.subspan(taken.size());
  }
  return shown;
}

}  // namespace nomen

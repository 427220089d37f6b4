#include "client/age_plugin/recipient.h"

#include <cctype>
#include <optional>
#include <utility>

#include "core/base/bech32.h"
#include "core/base/check.h"
#include "core/base/codec.h"
#include "core/symmetric/hash.h"

namespace nomen::age {
namespace {

constexpr std::string_view kPrefix = "age1nomen";
constexpr uint8_t kVersion = 1;

}  // namespace

Result<Recipient> Recipient::Parse(std::string_view text) {
  const Error unusable(Code::kInvalidInput,
                       "this is not a Nomen recipient, or is one from a later version",
                       "make one with `nomen age-recipient IDENTITY`");
  const std::optional<SecretBytes> data = FromBech32(kPrefix, AsBytes(text));
  if (!data.has_value()) return unusable;
  Decoder in(data->Expose());
  const uint8_t version = in.U8();
  const uint8_t hidden = in.U8();
  const Fingerprint authority(in.Array<sizeof(Digest)>());
  Result<Identity> identity = Identity::ParseCanonical(in.Text8());
  if (!in.done() || version != kVersion || hidden > 1 || !identity.ok()) return unusable;
  return Recipient{authority, *std::move(identity), hidden == 1};
}

std::string Recipient::text() const {
  Encoder data;
  data.U8(kVersion).U8(hidden ? 1 : 0).Fixed(authority.bytes()).Text8(identity.text());
  return std::string(AsText(ToBech32(kPrefix, data.view()).Expose()));
}

std::string IdentityText() {
  std::string text(AsText(ToBech32("age-plugin-nomen-", {}).Expose()));
  for (char& c : text) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return text;
}

}  // namespace nomen::age

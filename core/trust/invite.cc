#include "core/trust/invite.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <utility>

#include "core/base/bech32.h"
#include "core/base/check.h"
#include "core/base/codec.h"
#include "core/base/ct.h"
#include "core/base/text.h"

namespace nomen::trust {
namespace {

constexpr std::string_view kPrefix = "nomen";
constexpr uint8_t kVersion = 1;

Error NotAnInvite() {
  return {Code::kInvalidInput, "this is not an invite",
          "an invite is one long word that starts with nomen1, from `nomend invite`"};
}

// The characters of the invite, without the layout that it picked up on its way.
Result<WipedVector<uint8_t>> Unwrap(ByteView saved) {
  if (saved.size() > Invite::kMaxSavedSize) return NotAnInvite();
  const Result<Text> text = Text::Decode(saved);
  if (!text.ok()) return NotAnInvite();
  WipedVector<uint8_t> word;
  LineReader lines(*text);
  while (const std::optional<Line> line = lines.Next()) {
    AppendWithoutSpace(Unquoted(line->text), word);
  }
  // A line of a list of invites starts with a name and a comma. Neither half can hold another.
  const auto comma = std::ranges::find(word, ',');
  if (comma != word.begin() && comma != word.end()) {
    word.erase(word.begin(), comma + 1);
    if (std::ranges::count(word, ',') > 0) {
      return Error(Code::kInvalidInput, "this is not one invite",
                   "of a list of invites, give only this device's line");
    }
  }
  ct::MarkSecret(ByteView(word));
  return word;
}

Result<Invite> ReadFields(ByteView bytes) {
  const Error malformed(Code::kInvalidInput, "the invite is malformed", "ask for a new one");
  if (bytes.size() <= SecretKey::kSize) return malformed;
  const ByteView fields = bytes.first(bytes.size() - SecretKey::kSize);
  ct::Declassify(fields);  // All that comes before the secret is sent or published.
  Decoder in(fields);
  if (in.U8() != kVersion) {
    return Error(Code::kInvalidInput, "the invite is of an unknown version",
                 "a later version of Nomen may read it");
  }
  Result<Address> address = Address::ParseCanonical(in.Text8());
  const Fingerprint fingerprint(in.Array<Fingerprint::kSize>());
  const uint64_t number = in.U64();
  if (!in.done() || !address.ok()) return malformed;
  return Invite{*std::move(address), fingerprint, number,
                SecretKey(bytes.last<SecretKey::kSize>())};
}

}  // namespace

Result<Invite> Invite::Generate(const Address& address, const Fingerprint& fingerprint,
                                Random& random) {
  std::array<uint8_t, 8> number{};
  NOMEN_TRY(random.Fill(number));
  NOMEN_ASSIGN(const SecretKey secret, random.NewKey());
  return Invite{address, fingerprint, Decoder(number).U64(), secret};
}

Result<Invite> Invite::Parse(ByteView saved) {
  NOMEN_ASSIGN(const WipedVector<uint8_t> word, Unwrap(saved));
  if (!HasBech32Prefix(kPrefix, word)) return NotAnInvite();
  const std::optional<SecretBytes> bytes = FromBech32m(kPrefix, word);
  if (!bytes) {
    return Error(Code::kInvalidInput, "the invite is cut short or has a wrong character",
                 "copy all of it again, and nothing else");
  }
  return ReadFields(bytes->Expose());
}

SecretBytes Invite::Text() const {
  Encoder out;
  out.U8(kVersion).Text8(address.text()).Fixed(fingerprint.bytes()).U64(number);
  return ToBech32m(kPrefix, out.Fixed(secret.Expose()).view());
}

}  // namespace nomen::trust

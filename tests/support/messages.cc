#include "tests/support/messages.h"

#include <algorithm>

#include "core/base/codec.h"
#include "core/symmetric/aead.h"
#include "core/trust/bundle_contents.h"
#include "tests/support/fakes.h"

namespace nomen::test {
namespace {

SecretKey KeyOf(uint8_t byte) {
  SecretKey key;
  std::ranges::fill(key.ExposeForWriting(), byte);
  return key;
}

}  // namespace

std::string Pattern(size_t size) {
  std::string text(size, '\0');
  for (size_t i = 0; i < size; ++i) text[i] = static_cast<char>(i % 251);
  return text;
}

CraftedMessage::CraftedMessage(const Bundle& authority, std::string_view period_text)
    : bundle(authority),
      period(period_text),
      parameter_set(static_cast<uint8_t>(authority.parameter_set())),
      generation(authority.contents().current().number) {}

CraftedMessage& CraftedMessage::To(std::string_view name, std::string_view shown_as) {
  const ibe::MasterPublicKey& master = bundle.contents().current().master_key;
  SeededRandom random("stanza " + std::to_string(stanzas.size()));
  const ibe::Encapsulation made =
      Must(master.Encapsulate(master.LabelOf(When(period), Name(name)), random));
  const Bytes wrapped =
      Aead(made.shared_key).Seal({}, AsBytes("nomen/v1/wrap"), KeyOf(file_key_byte).Expose());
  stanzas.push_back({1, Encoder().Text8(shown_as).Fixed(made.ciphertext).Fixed(wrapped).ToBytes()});
  return *this;
}

std::string CraftedMessage::With(std::string_view plaintext) const {
  const Bytes salt(32, 9);
  Encoder fields;
  fields.U8(flags).Fixed(bundle.fingerprint().bytes()).U8(parameter_set).U32(generation);
  fields.Text8(period).Fixed(salt).U16(static_cast<uint16_t>(stanzas.size()));
  for (const Stanza& stanza : stanzas) fields.U16(stanza.type).Bytes32(stanza.body);
  Encoder message;
  message.Literal("nomen/v1/message").Bytes32(fields.view());

  const SecretKey file_key = KeyOf(file_key_byte);
  const SecretKey header_key = DeriveKey(file_key, "nomen/v1/header-key", {salt});
  message.Fixed(Mac(header_key, "nomen/v1/header-mac", {Sha512({message.view()})}));
  Aead::Nonce first_and_last{};
  first_and_last.back() = 1;
  message.Fixed(Aead(DeriveKey(file_key, "nomen/v1/payload-key", {salt}))
                    .Seal(first_and_last, {}, AsBytes(plaintext)));
  return std::string(AsText(message.view()));
}

}  // namespace nomen::test

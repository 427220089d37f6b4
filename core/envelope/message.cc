#include "core/envelope/message.h"

#include <utility>

#include "core/base/check.h"
#include "core/base/ct.h"
#include "core/envelope/payload.h"
#include "core/envelope/signed_payload.h"

namespace nomen::envelope {
namespace {

constexpr Purpose kWrap = "nomen/v1/wrap";

// Each shared key comes from its own encapsulation and seals one thing, so the nonce can be fixed.
constexpr Aead::Nonce kWrapNonce{};

SecretKey HeaderKey(const SecretKey& file_key, const Salt& salt) {
  return DeriveKey(file_key, "nomen/v1/header-key", {salt});
}

SecretKey PayloadKey(const SecretKey& file_key, const Salt& salt) {
  return DeriveKey(file_key, "nomen/v1/payload-key", {salt});
}

Stanza Wrap(ibe::Encapsulation encapsulation, const SecretKey& file_key) {
  Stanza stanza{std::move(encapsulation.ciphertext), {}};
  Aead(encapsulation.shared_key)
      .Seal(kWrapNonce, kWrap.bytes(), file_key.Expose(), stanza.wrapped_key);
  return stanza;
}

std::optional<SecretKey> Unwrap(const Stanza& stanza, const ibe::UserKey& key) {
  const std::optional<SecretKey> shared_key = key.Decapsulate(stanza.ciphertext);
  SecretKey file_key;
  if (!shared_key.has_value() ||
      !Aead(*shared_key)
           .Open(kWrapNonce, kWrap.bytes(), stanza.wrapped_key, file_key.ExposeForWriting())) {
    return std::nullopt;
  }
  return file_key;
}

}  // namespace

Status WriteMessage(const Scope& scope, const ibe::MasterPublicKey& master,
                    std::span<const Identity> recipients, Random& random, Source& plaintext,
                    Sink& message, const MessageStyle& style) {
  NOMEN_CHECK(master.params().set == scope.set);
  NOMEN_ASSIGN(const SecretKey file_key, random.NewKey());
  Salt salt;
  NOMEN_TRY(random.Fill(salt));
  HeaderWriter header(scope, salt, recipients, {style.hidden, style.signer != nullptr}, message);
  for (const Identity& recipient : recipients) {
    NOMEN_ASSIGN(ibe::Encapsulation encapsulation,
                 master.Encapsulate(master.LabelOf(scope.period, recipient), random));
    NOMEN_TRY(header.Add(recipient, Wrap(std::move(encapsulation), file_key)));
  }
  NOMEN_ASSIGN(const Digest512 digest, std::move(header).Finish(HeaderKey(file_key, salt)));
  const SecretKey key = PayloadKey(file_key, salt);
  if (style.signer == nullptr) return SealPayload(key, plaintext, message);
  return SealSignedPayload(key, digest, *style.signer, style.signed_at, random, plaintext, message);
}

bool MayBeFor(const Header& header, const Identity& identity) {
  return !header.hidden.empty() || header.named.contains(identity);
}

Result<std::optional<SecretKey>> OpenHeader(const Header& header, const Identity& identity,
                                            const ibe::UserKey& key) {
  std::optional<SecretKey> file_key;
  if (const auto named = header.named.find(identity); named != header.named.end()) {
    file_key = Unwrap(named->second, key);
  } else {
    for (const Stanza& stanza : header.hidden) {
      file_key = Unwrap(stanza, key);
      if (file_key.has_value()) break;
    }
    if (!file_key.has_value()) return std::nullopt;
  }
  if (!file_key.has_value() ||
      !ct::Equal(HeaderMac(HeaderKey(*file_key, header.salt), header.digest), header.mac)) {
    return Error(Code::kDamaged,
                 "the message's header is damaged: it does not open with the key of " +
                     identity.text() + " for " + header.scope.period.text(),
                 "get another copy of it from the sender");
  }
  return PayloadKey(*file_key, header.salt);
}

}  // namespace nomen::envelope

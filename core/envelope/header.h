// The encoding of a message's header (docs/formats/message.md).

#ifndef NOMEN_CORE_ENVELOPE_HEADER_H_
#define NOMEN_CORE_ENVELOPE_HEADER_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "core/base/codec.h"
#include "core/symmetric/aead.h"
#include "core/symmetric/hash.h"
#include "core/symmetric/running_hash.h"
#include "nomen/identity.h"
#include "nomen/parameters.h"
#include "nomen/period.h"
#include "nomen/result.h"
#include "nomen/stream.h"

namespace nomen::envelope {

inline constexpr size_t kMaxStanzas = 4096;
inline constexpr size_t kMaxHeaderSize = size_t{32} << 20;

inline constexpr Purpose kMessagePurpose = "nomen/v1/message";

using Salt = std::array<uint8_t, 32>;

// What all of a message's recipients have in common. With a name, it says which key opens it.
struct Scope {
  Digest authority;
  ParameterSet set;
  uint32_t generation;
  Period period;
};

// What a sender chooses of a header, besides its scope and recipients.
struct HeaderStyle {
  bool hidden = false;
  bool is_signed = false;
};

// The file key, for one recipient.
struct Stanza {
  Bytes ciphertext;
  std::array<uint8_t, SecretKey::kSize + Aead::kTagSize> wrapped_key;
};

// Well formed, but nothing in it is authentic until `mac` has been checked.
struct Header {
  Scope scope;
  bool is_signed = false;
  Salt salt{};
  std::map<Identity, Stanza> named = {};
  std::vector<Stanza> hidden = {};
  size_t unknown_stanzas = 0;
  size_t size = 0;     // With the MAC.
  Digest512 digest{};  // Of the header's bytes.
  Digest mac{};
};

// Reads the header and its MAC, and not one byte more. It keeps only identity stanzas that have
// arrived, whatever the lengths claim. Fails with kDamaged.
Result<Header> ReadHeader(Source& message);

// Writes a header as its stanzas are made, so that a long one is never held whole.
class HeaderWriter {
 public:
  // `recipients` are 1 to kMaxStanzas different names. Add must follow for each of them.
  HeaderWriter(const Scope& scope, const Salt& salt, std::span<const Identity> recipients,
               HeaderStyle style, Sink& message);

  Status Add(const Identity& recipient, const Stanza& stanza);

  // Ends the header with its MAC, and gives its digest.
  Result<Digest512> Finish(const SecretKey& header_key) &&;

 private:
  const bool hidden_;
  Sink& message_;
  Encoder pending_;
  RunningSha512 hash_;
};

Digest HeaderMac(const SecretKey& header_key, const Digest512& digest);

}  // namespace nomen::envelope

#endif  // NOMEN_CORE_ENVELOPE_HEADER_H_

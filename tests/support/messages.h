// Messages for tests, including those that the product reads but does not write. Link
// nomen_test_messages.

#ifndef NOMEN_TESTS_SUPPORT_MESSAGES_H_
#define NOMEN_TESTS_SUPPORT_MESSAGES_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "nomen/bundle.h"
#include "tests/support/results.h"

namespace nomen::test {

inline Identity Name(std::string_view text) { return Must(Identity::ParseCanonical(text)); }
inline Period When(std::string_view text) { return Must(Period::Parse(text)); }

// Byte i is i mod 251, so that no two neighbouring chunks are alike.
std::string Pattern(size_t size);

// A message put together field by field from docs/formats/message.md, with none of core/envelope.
// Its MAC and payload are right whatever the fields hold.
struct CraftedMessage {
  struct Stanza {
    uint16_t type;
    Bytes body;
  };

  CraftedMessage(const Bundle& authority, std::string_view period_text);

  // These encapsulate to the bundle's newest generation.
  CraftedMessage& To(std::string_view name) { return To(name, name); }
  CraftedMessage& Hidden(std::string_view name) { return To(name, ""); }
  CraftedMessage& To(std::string_view name, std::string_view shown_as);

  // The plaintext is at most one chunk.
  std::string With(std::string_view plaintext) const;

  Bundle bundle;
  std::string period;
  uint8_t flags = 0;
  uint8_t parameter_set;
  uint32_t generation;
  uint8_t file_key_byte = 7;  // Repeated 32 times.
  std::vector<Stanza> stanzas;
};

}  // namespace nomen::test

#endif  // NOMEN_TESTS_SUPPORT_MESSAGES_H_

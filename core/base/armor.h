// Documents and messages as text that survives mail: base64 between a BEGIN and an END line
// (docs/formats/trust.md). It is not constant time.

#ifndef NOMEN_CORE_BASE_ARMOR_H_
#define NOMEN_CORE_BASE_ARMOR_H_

#include <string>
#include <string_view>

#include "nomen/bytes.h"
#include "nomen/result.h"
#include "nomen/stream.h"

namespace nomen {

// `label` is what follows BEGIN and END, such as "NOMEN BUNDLE".
std::string Armor(std::string_view label, ByteView document);

// Finds the document in text as people save and mail it. Fails with kInvalidInput if there is
// none, or two that differ, and with kDamaged if one is cut short or is not canonical base64.
Result<Bytes> Dearmor(std::string_view label, ByteView saved);

// Such as "-----BEGIN NOMEN BUNDLE-----".
std::string ArmorMarker(std::string_view word, std::string_view label);

// Writes what Armor gives, a piece at a time. It writes nothing before it is first called.
class ArmorWriter final : public Sink {
 public:
  ArmorWriter(std::string_view label, Sink& text) : label_(label), text_(text) {}

  Status Write(ByteView bytes) override;
  Status Finish();

 private:
  std::string Opening();

  const std::string label_;
  Sink& text_;
  bool begun_ = false;
  Bytes partial_;  // Less than a line.
};

}  // namespace nomen

#endif  // NOMEN_CORE_BASE_ARMOR_H_

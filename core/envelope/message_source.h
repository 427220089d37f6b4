// The bytes of a message, whether it arrives in binary or as armor somewhere in a text
// (docs/formats/message.md).

#ifndef NOMEN_CORE_ENVELOPE_MESSAGE_SOURCE_H_
#define NOMEN_CORE_ENVELOPE_MESSAGE_SOURCE_H_

#include <optional>
#include <string_view>

#include "core/base/armor_reader.h"
#include "core/base/streams.h"
#include "nomen/stream.h"

namespace nomen::envelope {

inline constexpr std::string_view kMessageLabel = "NOMEN MESSAGE";

// Of an input that is neither, it gives only the start, for ReadHeader to say what that is.
class MessageSource final : public Source {
 public:
  explicit MessageSource(Source& saved) : saved_(saved) {}

  // Fails with kDamaged for broken armor, and with kInvalidInput, in place of the end, if another
  // message follows in the text.
  Result<size_t> Read(MutableBytes out) override;

  // Known after the first Read.
  bool armored() const { return armor_.has_value(); }

 private:
  Status Start();
  Result<size_t> ReadArmor(MutableBytes out);
  Status CheckWhatFollows();

  PeekingSource saved_;
  bool started_ = false;
  bool ended_ = false;
  std::optional<BytesSource> neither_;
  std::optional<ArmorReader> armor_;
  Bytes opening_;  // Enough of the message to tell it from another.
};

}  // namespace nomen::envelope

#endif  // NOMEN_CORE_ENVELOPE_MESSAGE_SOURCE_H_

// Text as people save it. Every text input of the programs is read through this.
//
// The text may be an invite, so it stays in wiped memory, and the code branches only on whether a
// character is layout or beyond ASCII. It does the same work for every visible ASCII letter and
// digit.

#ifndef NOMEN_CORE_BASE_TEXT_H_
#define NOMEN_CORE_BASE_TEXT_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "core/base/secret.h"
#include "nomen/bytes.h"
#include "nomen/result.h"

namespace nomen {

// Turns saved text into UTF-8 with LF line ends, a piece at a time. It leaves byte-order marks in.
class TextDecoder {
 public:
  // Tells the encoding from the start of the text, which must then be given to Add like the rest.
  explicit TextDecoder(ByteView start);

  // Appends to `out`, which after a failure has the text before the fault. See Text::Decode.
  Status Add(ByteView saved, WipedVector<uint8_t>& out);
  Status Finish() const;

 private:
  enum class Encoding { kUtf8, kUtf16Little, kUtf16Big };

  Status AddUtf8(ByteView bytes, WipedVector<uint8_t>& out);

  Encoding encoding_ = Encoding::kUtf8;
  WipedVector<uint8_t> partial_;  // Of a UTF-16 character.
  bool after_return_ = false;
};

// UTF-8 with no byte-order mark and no NUL, whose lines end in LF.
class Text {
 public:
  // Takes UTF-8, or UTF-16 of either order, with or without a byte-order mark, and with LF, CRLF
  // or CR. Fails with kInvalidInput for binary data and broken UTF-16, and repeats none of it.
  //
  // Bytes that are not valid UTF-8 pass through, for the next parser to refuse where they matter:
  // the mail around a bundle may be in Latin-1.
  static Result<Text> Decode(ByteView saved);

  // Valid while this lives.
  std::string_view Expose() const { return AsText(bytes_); }

 private:
  explicit Text(WipedVector<uint8_t> bytes) : bytes_(std::move(bytes)) {}

  WipedVector<uint8_t> bytes_;
};

// Below, white space is that of ASCII and what mail programs and editors put in its place: the
// no-break space, the zero-width space and a stray byte-order mark.

struct Line {
  size_t number;          // From 1, as an editor shows it.
  std::string_view text;  // Not empty, and with no white space at its end.
};

// The lines that are not blank. The text must outlive it.
class LineReader {
 public:
  explicit LineReader(const Text& text) : rest_(text.Expose()) {}
  explicit LineReader(Text&&) = delete;

  std::optional<Line> Next();

 private:
  std::string_view rest_;
  size_t number_ = 0;
};

// Without the white space at both ends.
std::string_view TrimSpace(std::string_view text);

// Without the white space and the `>` marks that a quoting mail puts before a line.
std::string_view Unquoted(std::string_view line);

// Appends all of `text` but its white space.
void AppendWithoutSpace(std::string_view text, WipedVector<uint8_t>& out);

}  // namespace nomen

#endif  // NOMEN_CORE_BASE_TEXT_H_

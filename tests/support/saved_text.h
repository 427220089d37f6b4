// One ASCII text in the forms that editors, shells and mail programs leave it in.

#ifndef NOMEN_TESTS_SUPPORT_SAVED_TEXT_H_
#define NOMEN_TESTS_SUPPORT_SAVED_TEXT_H_

#include <map>
#include <string>
#include <string_view>

namespace nomen::test {

inline std::string Replaced(std::string_view text, char from, std::string_view to) {
  std::string out;
  for (const char c : text) out += c == from ? to : std::string_view(&c, 1);
  return out;
}

inline std::string Utf16(std::u16string_view text, bool big_endian = false) {
  std::string out;
  for (const char16_t unit : text) {
    out += static_cast<char>(big_endian ? unit >> 8 : unit & 0xff);
    out += static_cast<char>(big_endian ? unit & 0xff : unit >> 8);
  }
  return out;
}

// By a description of each. `text` ends with a newline.
inline std::map<std::string, std::string> SavedForms(const std::string& text) {
  const std::string crlf = Replaced(text, '\n', "\r\n");
  const std::u16string wide(crlf.begin(), crlf.end());
  return {
      {"as it is", text},
      {"CRLF", crlf},
      {"CR", Replaced(text, '\n', "\r")},
      {"no final newline", text.substr(0, text.size() - 1)},
      {"blank lines", "\n\n" + Replaced(text, '\n', "\n \n\n")},
      {"trailing spaces", Replaced(text, '\n', " \t\xc2\xa0\n")},
      {"UTF-8 with a mark", "\xef\xbb\xbf" + crlf},
      {"UTF-16LE with a mark", Utf16(u"\ufeff" + wide)},
      {"UTF-16BE with a mark", Utf16(u"\ufeff" + wide, true)},
      {"UTF-16LE", Utf16(wide)},
      {"UTF-16BE", Utf16(wide, true)},
  };
}

// As in the reply to a reply.
inline std::string Quoted(const std::string& text) {
  return "> > " + Replaced(text, '\n', "\n> > ") + "\n";
}

}  // namespace nomen::test

#endif  // NOMEN_TESTS_SUPPORT_SAVED_TEXT_H_

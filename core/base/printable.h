// Makes text from outside safe to show.

#ifndef NOMEN_CORE_BASE_PRINTABLE_H_
#define NOMEN_CORE_BASE_PRINTABLE_H_

#include <string>
#include <string_view>

namespace nomen {

// Writes each byte of a control character, a line break, a mark that changes the direction of
// text, or invalid UTF-8 as \xNN, so that it can neither drive a terminal nor forge a line.
std::string Printable(std::string_view text);

}  // namespace nomen

#endif  // NOMEN_CORE_BASE_PRINTABLE_H_

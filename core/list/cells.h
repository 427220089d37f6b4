// What the text of one cell looks like. Nearly any word is a valid name, so these tell the names
// from what else a spreadsheet holds.

#ifndef NOMEN_CORE_LIST_CELLS_H_
#define NOMEN_CORE_LIST_CELLS_H_

#include <string>
#include <string_view>

#include "nomen/identity.h"

namespace nomen::list {

// What headings are compared by: no ASCII capital, space, hyphen or underscore, and no final colon.
std::string HeadingKey(std::string_view cell);

// One of the headings that choose a column by themselves.
bool IsHeading(std::string_view cell);
// One of those that promise addresses.
bool IsMailHeading(std::string_view cell);
// Such as "name" or "serial", which choose no column and are seldom anyone's name.
bool IsCommonHeading(std::string_view cell);

// Such as "n/a" or "total".
bool IsPlaceholder(std::string_view cell);
// Such as "#N/A" or "#REF!".
bool IsFormulaError(std::string_view cell);
// Such as "1.23457E+11".
bool IsRoundedNumber(std::string_view cell);

// Letters, hyphens and underscores, and perhaps a final stop or colon.
bool IsWord(std::string_view cell);
bool HasCapital(std::string_view cell);
// An address, URI, MAC address or phone number, which no title is.
bool HasForm(const Identity& name);

}  // namespace nomen::list

#endif  // NOMEN_CORE_LIST_CELLS_H_

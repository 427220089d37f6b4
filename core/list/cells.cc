#include "core/list/cells.h"

#include <algorithm>
#include <initializer_list>

#include "core/identity/spelling.h"

namespace nomen::list {
namespace {

// Past this, a cell is none of the words below, and is not copied to find that out.
constexpr size_t kMaxWordSize = 24;

bool IsCapital(char c) { return c >= 'A' && c <= 'Z'; }

bool IsAmong(std::string_view cell, std::initializer_list<std::string_view> keys) {
  return cell.size() <= kMaxWordSize && std::ranges::find(keys, HeadingKey(cell)) != keys.end();
}

bool SkipDigits(std::string_view& text) {
  const size_t count = std::min(text.find_first_not_of("0123456789"), text.size());
  text.remove_prefix(count);
  return count > 0;
}

bool SkipOneOf(std::string_view& text, std::string_view characters) {
  if (text.empty() || characters.find(text.front()) == std::string_view::npos) return false;
  text.remove_prefix(1);
  return true;
}

}  // namespace

std::string HeadingKey(std::string_view cell) {
  if (cell.ends_with(':')) cell.remove_suffix(1);
  std::string key;
  for (const char c : cell) {
    if (c != ' ' && c != '-' && c != '_') key += IsCapital(c) ? static_cast<char>(c + 32) : c;
  }
  return key;
}

bool IsHeading(std::string_view cell) {
  return IsAmong(cell, {"identity", "email", "emailaddress", "address", "device"});
}

bool IsMailHeading(std::string_view cell) { return IsAmong(cell, {"email", "emailaddress"}); }

bool IsCommonHeading(std::string_view cell) {
  return IsAmong(
      cell,
      {"account",    "accounts", "addresses", "contact", "contacts",   "deviceid",     "devicename",
       "devices",    "emails",   "employees", "host",    "hostname",   "hosts",        "id",
       "identities", "list",     "login",     "mac",     "macaddress", "mail",         "member",
       "members",    "name",     "names",     "people",  "phone",      "recipient",    "recipients",
       "serial",     "serialno", "serials",   "sheet1",  "to",         "serialnumber", "user",
       "userid",     "username", "users"});
}

bool IsPlaceholder(std::string_view cell) {
  return IsAmong(cell, {"", "?", "n/a", "nan", "none", "null", "tbc", "tbd", "total", "unknown"}) ||
         cell.starts_with("```");  // Markdown's fence, round a list that was pasted.
}

bool IsFormulaError(std::string_view cell) {
  return IsAmong(cell, {"#div/0!", "#error!", "#n/a", "#name?", "#null!", "#num!", "#ref!",
                        "#spill!", "#value!"}) ||
         cell.starts_with("Err:5");
}

// Without a point or a sign, as in 12E45, it may well be a serial in hexadecimal.
bool IsRoundedNumber(std::string_view cell) {
  if (!SkipDigits(cell)) return false;
  const bool has_point = SkipOneOf(cell, ".,") && SkipDigits(cell);
  if (!SkipOneOf(cell, "eE")) return false;
  const bool has_sign = SkipOneOf(cell, "+");
  return (has_point || has_sign) && SkipDigits(cell) && cell.empty();
}

bool IsWord(std::string_view cell) {
  if (cell.ends_with('.') || cell.ends_with(':')) cell.remove_suffix(1);
  return std::ranges::all_of(cell, [](char c) {
    return IsCapital(c) || (c >= 'a' && c <= 'z') || c == '-' || c == '_' || (c & 0x80) != 0;
  });
}

bool HasCapital(std::string_view cell) { return std::ranges::any_of(cell, IsCapital); }

bool HasForm(const Identity& name) {
  const std::string& text = name.text();
  return name.domain().has_value() || names::IsUri(text) || text.starts_with('+') ||
         (text.size() == names::kMacAddressSize && std::ranges::count(text, ':') == 5);
}

}  // namespace nomen::list

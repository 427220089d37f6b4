#include "client/cli/recipients.h"

#include <algorithm>
#include <string_view>

#include "client/cli/console.h"
#include "core/base/check.h"

namespace nomen::cli {
namespace {

struct Typed {
  std::string_view text;
  Identity identity;
};

std::string_view Trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

// At commas and semicolons outside double quotes.
std::vector<std::string_view> Split(std::string_view value) {
  std::vector<std::string_view> pieces;
  bool quoted = false;
  size_t start = 0;
  for (size_t i = 0; i < value.size(); ++i) {
    if (quoted && value[i] == '\\') {
      ++i;
    } else if (value[i] == '"') {
      quoted = !quoted;
    } else if (!quoted && (value[i] == ',' || value[i] == ';')) {
      pieces.push_back(Trimmed(value.substr(start, i - start)));
      start = i + 1;
    }
  }
  pieces.push_back(Trimmed(value.substr(start)));
  return pieces;
}

// Only addresses may share a value. Otherwise `Doe, Jo <jo@example.com>` would also be encrypted
// to whoever is called "doe".
Status AddValue(std::string_view value, std::vector<Typed>& out) {
  const std::vector<std::string_view> pieces = Split(value);
  for (const std::string_view piece : pieces) {
    Result<Identity> identity = Identity::Parse(piece);
    if (pieces.size() > 1 && !(identity.ok() && identity->domain().has_value())) {
      std::string why = piece.empty()
                            ? "one of its pieces is empty"
                            : std::string("'").append(piece).append("' is not an address");
      if (!identity.ok() && !piece.empty()) why.append(": ").append(identity.error().message);
      return Error(Code::kInvalidInput,
                   "cannot split '" + std::string(value) + "' into recipients: " + why,
                   "give each name its own -r, and put double quotes round a display name that has "
                   "a comma");
    }
    if (!identity.ok()) {
      return Error(Code::kInvalidInput,
                   "cannot encrypt to '" + std::string(piece) + "': " + identity.error().message,
                   identity.error().hint);
    }
    out.push_back({piece, *std::move(identity)});
  }
  return {};
}

}  // namespace

Result<std::vector<Identity>> ParseRecipients(std::span<const std::string> values) {
  std::vector<Typed> typed;
  for (const std::string& value : values) {
    NOMEN_TRY(AddValue(value, typed));
  }
  std::vector<Identity> recipients;
  recipients.reserve(typed.size());
  for (auto& [text, identity] : typed) {
    if (text != identity.text()) {
      PrintNotice("encrypting to " + identity.text() + " (typed as " + std::string(text) + ")");
    }
    recipients.push_back(std::move(identity));
  }
  return recipients;
}

}  // namespace nomen::cli

// What libidn2 accepts differs between releases: 2.3.3 knows the characters of Unicode 12.0, 2.3.8
// those of 15.1, and it takes directions from whichever libunistring is installed. So the rules of
// IDNA2008 are applied here first, from fixed tables, and it converts only what has passed them.
// It never sees an ASCII label, so no release can change whether a stored name is canonical.

#include "core/identity/domain.h"

#include <idn2.h>

#include <algorithm>
#include <memory>

#include "core/base/check.h"
#include "core/identity/characters.h"
#include "core/identity/unicode.h"

namespace nomen {
namespace names {
namespace {

using unicode::InLabel;

constexpr size_t kMaxDomainSize = 253;
constexpr const char* kCheckSpelling = "check the spelling of the domain";
constexpr const char* kUseAsciiForm = "check the spelling of the domain, or give its xn-- form";

Error LabelTooLong() {
  return {Code::kInvalidInput, "each part of a domain has at most 63 characters in its ASCII form",
          kCheckSpelling};
}

// RFC 5893, section 2, for a label with a right-to-left letter or an Arabic digit. Such a label
// cannot meet the conditions for one that starts left to right.
bool HasValidDirection(std::u32string_view label) {
  const auto has = [label](InLabel wanted) {
    return std::ranges::find(label, wanted, unicode::InLabelOf) != label.end();
  };
  if (!has(InLabel::kRightToLeft) && !has(InLabel::kArabicNumber)) return true;
  if (unicode::InLabelOf(label.front()) != InLabel::kRightToLeft) return false;
  if (has(InLabel::kLeftToRight) || has(InLabel::kLeftToRightMark)) return false;
  if (has(InLabel::kEuropeanNumber) && has(InLabel::kArabicNumber)) return false;
  while (unicode::InLabelOf(label.back()) == InLabel::kNonspacingMark) label.remove_suffix(1);
  return unicode::InLabelOf(label.back()) != InLabel::kNeutral;
}

// RFC 5891, sections 4.2.3.1 and 5.4. Fold has seen to NFC and the joiners.
Status CheckInternationalLabel(std::u32string_view label) {
  const auto refuse = [](const std::string& what) {
    return Error(Code::kInvalidInput, "a part of an international domain cannot " + what,
                 kUseAsciiForm);
  };
  for (const char32_t c : label) {
    if (unicode::InLabelOf(c) == InLabel::kRefused) return refuse("hold " + Describe(c));
  }
  const InLabel first = unicode::InLabelOf(label.front());
  if (first == InLabel::kNonspacingMark || first == InLabel::kLeftToRightMark) {
    return refuse("start with the combining mark " + Describe(label.front()));
  }
  if (label.front() == '-' || label.back() == '-' || label.find(U"--", 2) == 2) {
    return refuse("have a hyphen first, last, or both third and fourth");
  }
  if (!HasValidDirection(label)) return refuse("mix directions of writing in this way");
  return {};
}

Result<std::string> EncodeInternationalLabel(std::u32string_view label) {
  NOMEN_TRY(CheckInternationalLabel(label));
  const std::string utf8 = unicode::ToUtf8(label);
  uint8_t* encoded = nullptr;
  const int status =
      idn2_lookup_u8(reinterpret_cast<const uint8_t*>(utf8.c_str()), &encoded, IDN2_NO_TR46);
  const std::unique_ptr<uint8_t, decltype(&idn2_free)> owner(encoded, idn2_free);
  if (status == IDN2_PUNYCODE_BIG_OUTPUT || status == IDN2_TOO_BIG_LABEL) return LabelTooLong();
  if (status != IDN2_OK) {
    return Error(Code::kInvalidInput,
                 std::string("libidn2 refuses this domain with ") + idn2_strerror_name(status),
                 kUseAsciiForm);
  }
  return std::string(reinterpret_cast<const char*>(encoded));
}

Result<std::string> EncodeLabel(std::u32string_view label) {
  if (label.empty()) {
    return Error(Code::kInvalidInput, "a domain cannot be empty, start with a dot or repeat one",
                 kCheckSpelling);
  }
  if (label.size() > kMaxLabelSize) return LabelTooLong();
  if (!std::ranges::all_of(label, IsAscii)) return EncodeInternationalLabel(label);
  for (const char32_t c : label) {
    if (!IsLower(c) && !IsDigit(c) && c != '_' && c != '-') {
      return Error(Code::kInvalidInput, "a domain cannot hold " + Describe(c),
                   "a domain has only letters, digits, hyphens, underscores and dots");
    }
  }
  return unicode::ToUtf8(label);
}

}  // namespace

Result<std::string> EncodeDomain(std::u32string_view folded) {
  if (folded.ends_with('.')) folded.remove_suffix(1);
  std::string domain;
  for (size_t start = 0; start <= folded.size();) {
    const size_t end = std::min(folded.find('.', start), folded.size());
    NOMEN_ASSIGN(const std::string label, EncodeLabel(folded.substr(start, end - start)));
    if (start > 0) domain += '.';
    domain += label;
    start = end + 1;
  }
  if (domain.size() > kMaxDomainSize) {
    return Error(Code::kInvalidInput, "a domain has at most 253 characters in its ASCII form",
                 kCheckSpelling);
  }
  return domain;
}

}  // namespace names

Result<std::string> CanonicalDomain(std::string_view typed) {
  NOMEN_ASSIGN(const std::u32string text, names::DecodeAndTrim(typed));
  NOMEN_ASSIGN(const std::u32string folded, names::Fold(text));
  return names::EncodeDomain(folded);
}

}  // namespace nomen

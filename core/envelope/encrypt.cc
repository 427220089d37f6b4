#include "core/envelope/encrypt.h"

#include <algorithm>
#include <set>
#include <vector>

#include "core/base/check.h"
#include "core/envelope/message.h"
#include "core/identity/domain.h"
#include "core/trust/bundle_contents.h"

namespace nomen {
namespace envelope {
namespace {

std::string SomeDomains(const Bundle& bundle) {
  constexpr size_t kShown = 5;
  std::string text;
  const std::span<const std::string> domains = bundle.domains();
  for (const std::string& domain : domains.first(std::min(domains.size(), kShown))) {
    text.append(text.empty() ? "" : ", ").append(domain);
  }
  if (domains.size() > kShown) text += " and " + std::to_string(domains.size() - kShown) + " more";
  return text;
}

Status CheckDomains(const Bundle& bundle, std::span<const Identity> recipients,
                    const EncryptOptions& options) {
  std::set<std::string> allowed;
  for (const std::string& typed : options.allowed_domains) {
    NOMEN_ASSIGN(std::string domain, CanonicalDomain(typed));
    allowed.insert(std::move(domain));
  }
  for (const Identity& recipient : recipients) {
    if (bundle.Serves(recipient)) continue;
    const std::string domain(recipient.domain().value_or(""));
    if (allowed.contains(domain)) continue;
    return Error(Code::kInvalidInput,
                 recipient.text() + " is outside the domains of " + AuthorityName(bundle) +
                     ", which serves " + SomeDomains(bundle),
                 "check the spelling; if it is right, pass --allow-domain " + domain);
  }
  return {};
}

// Sorted, so that the header does not show the order in which the sender thought of them.
Result<std::vector<Identity>> Distinct(std::span<const Identity> recipients) {
  std::vector<Identity> names(recipients.begin(), recipients.end());
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  if (names.empty()) return Error(Code::kInvalidInput, "a message needs at least one recipient");
  if (names.size() > kMaxStanzas) {
    return Error(Code::kInvalidInput,
                 std::to_string(names.size()) + " recipients are over the limit of " +
                     std::to_string(kMaxStanzas),
                 "make several messages");
  }
  return names;
}

Result<const trust::Generation*> ChooseGeneration(const Bundle& bundle,
                                                  std::optional<uint32_t> chosen) {
  const trust::BundleContents& contents = bundle.contents();
  const uint32_t number = chosen.value_or(contents.current().number);
  const trust::Generation* generation = contents.FindGeneration(number);
  if (generation == nullptr) {
    return Error(Code::kInvalidInput,
                 "the bundle of " + AuthorityName(bundle) + " has no generation " +
                     std::to_string(number) + "; its newest is " +
                     std::to_string(contents.current().number),
                 "if there is a newer one, run `nomen fetch` or trust a newer bundle");
  }
  if (generation->state != trust::GenerationState::kServing) {
    return Error(Code::kInvalidInput,
                 "generation " + std::to_string(number) + " of " + AuthorityName(bundle) +
                     " is retired, so nobody can get its keys",
                 "leave out --generation to use the newest");
  }
  return generation;
}

}  // namespace

std::string AuthorityName(const Bundle& bundle) {
  return bundle.contents().addresses.front().text() + " (" +
         bundle.fingerprint().text().substr(0, 16) + ")";
}

Status EncryptAt(Time now, Random& random, const Bundle& bundle,
                 std::span<const Identity> recipients, Source& plaintext, Sink& message,
                 const EncryptOptions& options) {
  NOMEN_ASSIGN(const std::vector<Identity> names, Distinct(recipients));
  NOMEN_TRY(CheckDomains(bundle, names, options));
  NOMEN_ASSIGN(const trust::Generation* generation, ChooseGeneration(bundle, options.generation));
  // No key exists for a period before a generation's first, so such a message would never open.
  if (now < generation->start - kClockSkew) {
    return Error(Code::kInvalidInput,
                 "this machine's clock says " + FormatTime(now) + ", but generation " +
                     std::to_string(generation->number) + " of " + AuthorityName(bundle) +
                     " began at " + FormatTime(generation->start),
                 "set the clock and try again");
  }
  NOMEN_ASSIGN(const Period period,
               Period::Containing(std::max(now, generation->start), bundle.period_length()));
  const Scope scope{bundle.fingerprint().bytes(), bundle.parameter_set(), generation->number,
                    period};
  return WriteMessage(scope, generation->master_key, names, random, plaintext, message);
}

}  // namespace envelope

// The core's only reading of the clock: the public interface takes no time, so that a caller
// cannot pass a wrong one.
Status Encrypt(const Bundle& bundle, std::span<const Identity> recipients, Source& plaintext,
               Sink& message, const EncryptOptions& options) {
  const Time now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  return envelope::EncryptAt(now, SystemRandom(), bundle, recipients, plaintext, message, options);
}

}  // namespace nomen

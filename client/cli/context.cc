#include "client/cli/context.h"

#include <algorithm>
#include <cctype>
#include <string>

#include "client/cli/console.h"
#include "client/cli/module.h"
#include "core/base/check.h"
#include "core/envelope/encrypt.h"
#include "core/trust/bundle_contents.h"
#include "os/clock.h"
#include "os/program.h"

namespace nomen::cli {
namespace {

constexpr size_t kShortestFingerprint = 8;

constexpr os::StateLocation kHome = {"--home", "NOMEN_HOME", "XDG_DATA_HOME", ".local/share",
                                     "nomen"};

std::string Lowered(std::string text) {
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

bool HasAddress(const Bundle& bundle, const std::string& name) {
  const Result<trust::Address> whole = trust::Address::Parse(name);
  return std::ranges::any_of(bundle.contents().addresses, [&](const trust::Address& address) {
    return address.host() == name || (whole.ok() && address == *whole);
  });
}

std::string Listed(const std::vector<Bundle>& bundles) {
  std::string text;
  for (const Bundle& bundle : bundles) {
    text.append(text.empty() ? "" : ", ").append(envelope::AuthorityName(bundle));
  }
  return text;
}

Error NoneTrusted(const Context& context) {
  return {Code::kInvalidInput, "no authority is trusted in " + context.home.string(),
          "run `nomen trust FILE` with the bundle that its operator publishes"};
}

}  // namespace

std::function<Status(const command_line::Arguments&)> WithContext(Status (*run)(const Context&)) {
  return [run](const command_line::Arguments& arguments) -> Status {
    Timeout timeout = kDefaultTimeout;
    if (arguments.Declares("--timeout")) {
      NOMEN_ASSIGN(const std::optional<uint32_t> seconds, arguments.Number("--timeout", 1));
      if (seconds.has_value()) timeout = std::chrono::seconds(*seconds);
    }
    NOMEN_ASSIGN(const os::Path home, os::FindStateDirectory(arguments.Get("--home"), kHome));
    return run({arguments, home, Keyring::InDirectory(home), timeout});
  };
}

rpc::Agent AgentOf(const Context& context) {
  return {context.keyring.home(), OnlineFromModule(), SystemRandom(), context.timeout};
}

Result<std::vector<Bundle>> ChosenAuthorities(const Context& context) {
  const std::string name = Lowered(context.arguments.Get("--authority"));
  if (name.empty()) return context.keyring.Authorities();

  // By fingerprint first: an authority chooses its own addresses, and could imitate another's.
  const keyring::Home& home = context.keyring.home();
  NOMEN_ASSIGN(const std::vector<Fingerprint> fingerprints, home.Authorities());
  std::vector<Bundle> chosen;
  for (const Fingerprint& fingerprint : fingerprints) {
    if (name.size() < kShortestFingerprint || !fingerprint.text().starts_with(name)) continue;
    NOMEN_ASSIGN(Bundle bundle, home.GetBundle(fingerprint));
    chosen.push_back(std::move(bundle));
  }
  if (chosen.empty()) {
    NOMEN_ASSIGN(const std::vector<Bundle> all, context.keyring.Authorities());
    if (all.empty()) return NoneTrusted(context);
    chosen = all;
    std::erase_if(chosen, [&](const Bundle& bundle) { return !HasAddress(bundle, name); });
    if (chosen.empty()) {
      return Error(Code::kInvalidInput, "no trusted authority is called " + name,
                   "give an address, or at least 8 digits of a fingerprint, of " + Listed(all));
    }
  }
  if (chosen.size() > 1) {
    return Error(Code::kInvalidInput, name + " could be any of " + Listed(chosen),
                 "give --authority enough of the fingerprint to tell them apart");
  }
  return chosen;
}

Result<Bundle> OneAuthority(const Context& context) {
  NOMEN_ASSIGN(const std::vector<Bundle> bundles, ChosenAuthorities(context));
  if (bundles.empty()) return NoneTrusted(context);
  // Never guessed from the recipients' domains: an authority can read all that is encrypted under
  // it, and can list any domain that it likes.
  if (bundles.size() > 1) {
    return Error(Code::kInvalidInput, "several authorities are trusted: " + Listed(bundles),
                 "choose one with --authority");
  }
  return bundles.front();
}

Result<std::optional<Identity>> ChosenIdentity(const Context& context) {
  if (!context.arguments.Has("--as")) return std::nullopt;
  NOMEN_ASSIGN(Identity identity, Identity::Parse(context.arguments.Get("--as")));
  return identity;
}

void WarnIfStale(const Bundle& bundle) {
  if (os::SystemClock().Now() <= bundle.refresh_by()) return;
  PrintWarning("the bundle of " + envelope::AuthorityName(bundle) + " was due to be refreshed by " +
                   FormatDate(bundle.refresh_by()),
               "run `nomen fetch`, or `nomen trust` with a newer bundle");
}

}  // namespace nomen::cli

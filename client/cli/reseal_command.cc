// `nomen reseal`.

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "client/cli/commands.h"
#include "client/cli/console.h"
#include "client/cli/context.h"
#include "client/cli/report.h"
#include "client/keyring/vault.h"
#include "core/base/check.h"
#include "seal/passphrase.h"
#include "seal/pkcs11.h"

namespace nomen::cli {
namespace {

Status CheckUsage(const command_line::Arguments& arguments) {
  constexpr const char* kHelp = "see `nomen reseal --help`";
  const std::string kind = arguments.Get("--seal");
  if (kind != "passphrase" && kind != "pkcs11" && kind != "none") {
    return Error(Code::kInvalidInput, "a keyring's seal is passphrase, pkcs11 or none", kHelp);
  }
  constexpr std::pair<const char*, const char*> kNeeds[] = {{"--new-passphrase-file", "passphrase"},
                                                            {"--new-passphrase-fd", "passphrase"},
                                                            {"--pkcs11", "pkcs11"},
                                                            {"--new-pin-file", "pkcs11"},
                                                            {"--new-pin-fd", "pkcs11"}};
  for (const auto& [flag, needed] : kNeeds) {
    if (!arguments.Has(flag) || kind == needed) continue;
    return Error(Code::kInvalidInput, std::string(flag) + " is only for --seal " + needed, kHelp);
  }
  if (kind != "pkcs11") return {};
  if (arguments.Has("--pkcs11")) return seal::Pkcs11::CheckUri(arguments.Get("--pkcs11"));
  return Error(Code::kInvalidInput, "--seal pkcs11 needs the key's URI in --pkcs11", kHelp);
}

Result<seal::SecretSource> NewSource(const command_line::Arguments& arguments,
                                     const std::string& secret) {
  NOMEN_ASSIGN(seal::SecretSource source, ChosenSource(arguments, "--new-" + secret));
  if (!source.is_terminal() || seal::HasTerminal()) return source;
  return Error(Code::kInvalidInput, "there is no terminal to ask for the new seal's secret on",
               "pass it with --new-" + secret + "-file or --new-" + secret + "-fd");
}

// Null for none.
Result<std::unique_ptr<seal::Seal>> NewSeal(const command_line::Arguments& arguments) {
  std::unique_ptr<seal::Seal> made;
  if (arguments.Get("--seal") == "passphrase") {
    NOMEN_ASSIGN(const seal::SecretSource source, NewSource(arguments, "passphrase"));
    NOMEN_ASSIGN(seal::Passphrase passphrase, seal::Passphrase::ReadNew(source, "the keyring"));
    made = std::make_unique<seal::Passphrase>(std::move(passphrase));
  } else if (arguments.Get("--seal") == "pkcs11") {
    NOMEN_ASSIGN(const seal::SecretSource source, NewSource(arguments, "pin"));
    NOMEN_ASSIGN(seal::Pkcs11 token, seal::Pkcs11::Read(arguments.Get("--pkcs11"), source));
    made = std::make_unique<seal::Pkcs11>(std::move(token));
  }
  return made;
}

Status RunReseal(const Context& context) {
  NOMEN_TRY(CheckUsage(context.arguments));
  keyring::Vault& vault = context.keyring.home().vault();
  NOMEN_TRY(vault.Open());
  NOMEN_ASSIGN(const std::unique_ptr<seal::Seal> next, NewSeal(context.arguments));
  NOMEN_ASSIGN(const std::vector<std::string> left,
               vault.Reseal(next.get(), context.arguments.Get("--pkcs11")));
  for (const std::string& file : left) {
    PrintWarning(file + " is damaged or not the keyring's own, and was left as it is",
                 "delete it if it may hold a key");
  }
  NOMEN_ASSIGN(const std::optional<keyring::SealInfo> info, vault.Describe());
  return PrintResult(ReportReseal(context.home, info, context.json()));
}

}  // namespace

Command ResealCommand() {
  return {.name = "reseal",
          .summary = "Protect this keyring's keys with a passphrase or a token",
          .details =
              "Encrypts every device key and user key, now and later, under a passphrase or a key "
              "on an HSM or TPM. It also changes or removes a seal. Names, bundles and revocation "
              "lists stay readable, so encrypting and verifying need no secret.\n\n"
              "Seal a keyring before enrolling it: the disk and backups may keep what was once "
              "written in the clear.",
          .flags = WithSealFlags(
              {{"--seal", "passphrase|pkcs11|none", "The new seal", Times::kOnce},
               {"--new-passphrase-file", "FILE", "The new passphrase (default: ask)"},
               {"--new-passphrase-fd", "N", "The same, from a descriptor"},
               {"--pkcs11", "URI", "The token and the key on it, which is made if it is missing"},
               {"--new-pin-file", "FILE", "That token's PIN (default: ask)"},
               {"--new-pin-fd", "N", "The same, from a descriptor"},
               kJsonFlag,
               kHomeFlag}),
          .examples = {"nomen reseal --seal passphrase",
                       "nomen reseal --seal pkcs11 --pkcs11 'pkcs11:token=tpm;object=nomen'"},
          .run = WithContext(RunReseal)};
}

}  // namespace nomen::cli

// age-plugin-nomen, which age runs (docs/age.md).

#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "client/age_plugin/machines.h"
#include "client/age_plugin/recipient.h"
#include "client/keyring/home.h"
#include "client/keyring/location.h"
#include "client/keyring/opener.h"
#include "core/base/check.h"
#include "os/program.h"

namespace nomen::age {
namespace {

constexpr std::string_view kProgram = "age-plugin-nomen";

using Machine = Status (*)(const Keyring&, std::span<const Stanza>, Connection&);

// age runs plugins in the temporary directory, where anyone could have put a keyring.
Status ExpectFullPath(const os::Path& path, const std::string& variable) {
  if (path.is_absolute()) return {};
  return Error(Code::kInvalidInput, "the path " + path.string() + " is relative",
               "for age, set " + variable + " to a full path");
}

Result<os::Path> FindHome() {
  NOMEN_ASSIGN(os::Path home, os::FindStateDirectory({}, keyring::kHomeLocation));
  NOMEN_TRY(ExpectFullPath(home, keyring::kHomeLocation.variable));
  return home;
}

// Unless a file is named for the secret, age asks for it, as it owns the terminal.
Result<std::unique_ptr<seal::Seal>> OpenSeal(const keyring::SealInfo& info, Connection& client) {
  const bool token = info.kind == seal::Kind::kPkcs11;
  const char* variable = token ? "NOMEN_PIN_FILE" : "NOMEN_PASSPHRASE_FILE";
  if (const char* file = std::getenv(variable); file != nullptr && *file != '\0') {
    NOMEN_TRY(ExpectFullPath(file, variable));
    return keyring::OpenerFrom()(info);
  }
  const std::string what = token ? "PIN" : "passphrase";
  NOMEN_ASSIGN(const Stanza reply,
               client.Ask({"request-secret"}, AsBytes("Enter the Nomen keyring's " + what + ":")));
  if (reply.command() != "ok") {
    return Error(Code::kInvalidInput, "age did not give the keyring's " + what,
                 "run age at a terminal, or set " + std::string(variable));
  }
  return keyring::OpenerWith(reply.body.Expose())(info);
}

Status Serve(Machine machine) {
  Connection client;
  NOMEN_ASSIGN(const std::vector<Stanza> commands, client.ReadPhase());
  const Result<os::Path> home = FindHome();
  if (home.ok()) {
    const Keyring keyring = Keyring::InDirectory(*home);
    keyring.home().vault().SetOpener(
        [&client](const keyring::SealInfo& info) { return OpenSeal(info, client); });
    NOMEN_TRY(machine(keyring, commands, client));
  } else {
    NOMEN_TRY(client.Fail({"internal"}, home.error()));
  }
  return client.Finish();
}

Status Print(const std::string& text) {
  return os::WriteFully(1, "standard output", AsBytes(text));
}

Status Run(std::string_view argument) {
  if (argument == "--age-plugin=recipient-v1") return Serve(Wrap);
  if (argument == "--age-plugin=identity-v1") return Serve(Unwrap);
  if (argument == "--version") {
    NOMEN_ASSIGN(const std::string line, os::VersionLine(kProgram));
    return Print(line + "\n");
  }
  if (argument == "--identity") return Print(IdentityText() + "\n");
  if (argument == "--help" || argument == "-h") {
    return Print(
        "Lets age encrypt to a name, and decrypt with a Nomen keyring. age runs it from PATH.\n\n"
        "Examples:\n"
        "  age -r \"$(nomen age-recipient bob@example.com)\" -o plan.age plan.pdf\n"
        "  age -d -j nomen -o plan.pdf plan.age\n\n"
        "Flags:\n"
        "  --identity  Print an identity file, for programs that have no -j. It holds no key\n"
        "  --version   Print the version\n");
  }
  return Error(Code::kInvalidInput,
               argument.starts_with("--age-plugin=") ? "this state machine is not known"
                                                     : "this program is for age to run",
               "run `age-plugin-nomen --help`");
}

}  // namespace
}  // namespace nomen::age

int main(int argc, char** argv) {
  nomen::os::PrepareClientProcess();
  const nomen::Status status = nomen::age::Run(argc == 2 ? argv[1] : "");
  return status.ok() ? 0 : nomen::os::Report(nomen::age::kProgram, status.error());
}

// `nomen encrypt` and `nomen decrypt`.

#include "client/cli/commands.h"
#include "client/cli/console.h"
#include "client/cli/context.h"
#include "client/cli/input.h"
#include "client/cli/output.h"
#include "client/cli/recipients.h"
#include "core/base/check.h"
#include "nomen/encrypt.h"

namespace nomen::cli {
namespace {

constexpr Flag kInput = {"IN", "", "The file to read (default: standard input)"};
constexpr Flag kOutput = {"-o,--output", "OUT", "The file to write (default: standard output)"};

Status RunEncrypt(const Context& context) {
  const command_line::Arguments& arguments = context.arguments;
  NOMEN_ASSIGN(const std::optional<uint32_t> generation, arguments.Number("--generation", 1));
  NOMEN_ASSIGN(const std::vector<Identity> recipients,
               ParseRecipients(arguments.All("--recipient")));
  NOMEN_ASSIGN(const Bundle bundle, OneAuthority(context));
  WarnIfStale(bundle);
  NOMEN_ASSIGN(Input input, Input::Open(arguments.Get("IN", "-")));
  NOMEN_ASSIGN(Output output,
               Output::Open(arguments.Get("--output", "-"), Content::kMessage, input));
  NOMEN_TRY(
      Encrypt(bundle, recipients, input, output,
              {.allowed_domains = arguments.All("--allow-domain"), .generation = generation}));
  return output.Commit();
}

Status RunDecrypt(const Context& context) {
  const command_line::Arguments& arguments = context.arguments;
  DecryptOptions choice;
  NOMEN_ASSIGN(choice.identity, ChosenIdentity(context));
  if (arguments.Has("--authority")) {
    NOMEN_ASSIGN(const Bundle bundle, OneAuthority(context));
    choice.authority = bundle.fingerprint();
  }
  NOMEN_ASSIGN(Input input, Input::Open(arguments.Get("IN", "-")));
  if (input.IsTerminal()) {
    return Error(Code::kInvalidInput, "a message is binary, and cannot be read from a terminal",
                 "name its file, or use a pipe");
  }
  NOMEN_ASSIGN(Output output,
               Output::Open(arguments.Get("--output", "-"), Content::kPlaintext, input));
  if (arguments.Has("--offline")) {
    NOMEN_TRY(context.keyring.Decrypt(input, output, choice));
    return output.Commit();
  }
  NOMEN_TRY(AgentOf(context).Decrypt(input, output, choice));
  return output.Commit();
}

}  // namespace

Command EncryptCommand() {
  return {
      .name = "encrypt",
      .summary = "Encrypt to names, with no network",
      .details = "",
      .flags = {{"-r,--recipient", "IDENTITY", "A name, or addresses with commas between them",
                 Times::kOneOrMore},
                kInput,
                kOutput,
                {"--allow-domain", "DOMAIN", "Allow a domain that the bundle does not list",
                 Times::kAny},
                {"--generation", "G", "Use this generation of master key, not the newest"},
                kAuthorityFlag,
                kHomeFlag},
      .examples = {"nomen encrypt -r bob@example.com -o plan.nomen plan.pdf",
                   "tar c logs | nomen encrypt -r ops@example.com,bob@example.com > logs.nomen"},
      .run = WithContext(RunEncrypt)};
}

Command DecryptCommand() {
  return {.name = "decrypt",
          .summary = "Decrypt, fetching the key if it is not at hand",
          .details = "",
          .flags = WithSealFlags({kInput,
                                  kOutput,
                                  {"--offline", "", "Use only the keys at hand"},
                                  kAuthorityFlag,
                                  kAsFlag,
                                  kTimeoutFlag,
                                  kHomeFlag}),
          .examples = {"nomen decrypt -o plan.pdf plan.nomen",
                       "nomen decrypt --offline < logs.nomen | tar x"},
          .run = WithContext(RunDecrypt)};
}

}  // namespace nomen::cli

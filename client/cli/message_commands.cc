// `nomen encrypt` and `nomen decrypt`.

#include "client/cli/commands.h"
#include "client/cli/console.h"
#include "client/cli/input.h"
#include "client/cli/output.h"
#include "client/cli/recipients.h"
#include "core/base/check.h"
#include "nomen/encrypt.h"

namespace nomen::cli {

Status RunEncrypt(const Context& context) {
  const Options& options = context.options;
  NOMEN_ASSIGN(const std::vector<Identity> recipients, ParseRecipients(options.recipients));
  NOMEN_ASSIGN(const Bundle bundle, OneAuthority(context));
  WarnIfStale(bundle);
  NOMEN_ASSIGN(Input input, Input::Open(options.input));
  NOMEN_ASSIGN(Output output, Output::Open(options.output, Content::kMessage, input));
  NOMEN_TRY(
      Encrypt(bundle, recipients, input, output,
              {.allowed_domains = options.allowed_domains, .generation = options.generation}));
  return output.Commit();
}

Status RunDecrypt(const Context& context) {
  const Options& options = context.options;
  DecryptOptions choice;
  NOMEN_ASSIGN(choice.identity, ChosenIdentity(context));
  if (!options.authority.empty()) {
    NOMEN_ASSIGN(const Bundle bundle, OneAuthority(context));
    choice.authority = bundle.fingerprint();
  }
  NOMEN_ASSIGN(Input input, Input::Open(options.input));
  if (input.IsTerminal()) {
    return Error(Code::kInvalidInput, "a message is binary, and cannot be read from a terminal",
                 "name its file, or use a pipe");
  }
  NOMEN_ASSIGN(Output output, Output::Open(options.output, Content::kPlaintext, input));
  if (options.offline) {
    NOMEN_TRY(context.keyring.Decrypt(input, output, choice));
    return output.Commit();
  }
  NOMEN_ASSIGN(const rpc::Opened opened, AgentOf(context).Decrypt(input, output, choice));
  if (opened.not_kept.has_value()) {
    PrintWarning("the key was fetched but not kept: " + opened.not_kept->message);
  }
  return output.Commit();
}

}  // namespace nomen::cli

// `nomen decrypt`.

#include "client/cli/commands.h"
#include "client/cli/console.h"
#include "client/cli/message_flags.h"
#include "client/cli/message_report.h"
#include "client/cli/progress.h"
#include "core/base/check.h"

namespace nomen::cli {
namespace {

Result<DecryptOptions> OptionsOf(const Context& context) {
  DecryptOptions options;
  NOMEN_ASSIGN(options.identity, ChosenIdentity(context));
  NOMEN_ASSIGN(options.from, ExpectedSigner(context));
  NOMEN_ASSIGN(options.max_age, MaxAge(context));
  if (context.arguments.Has("--authority")) {
    NOMEN_ASSIGN(const Bundle bundle, OneAuthority(context));
    options.authority = bundle.fingerprint();
  }
  return options;
}

Status SayWhoSigned(const Context& context, const Decrypted& decrypted) {
  if (decrypted.disregarded.has_value()) {
    PrintWarning("the message's signature proves nothing: " + decrypted.disregarded->message,
                 decrypted.disregarded->hint);
  }
  if (!decrypted.signed_by.has_value()) return {};
  NOMEN_ASSIGN(const Bundle bundle, context.keyring.home().GetBundle(decrypted.authority));
  // With --from, success says it all.
  if (!context.arguments.Has("--from") && !context.json()) {
    PrintNotice(SignedBy(bundle, *decrypted.signed_by));
  }
  return WarnIfUninformed(context, bundle);
}

Status RunDecrypt(const Context& context) {
  NOMEN_ASSIGN(DecryptOptions options, OptionsOf(context));
  NOMEN_ASSIGN(Input input, OpenInput(context));
  NOMEN_ASSIGN(Output output, OpenOutput(context, Content::kPlaintext, input));
  options.sink_holds_back = output.HoldsBack();
  if (input.IsTerminal()) PrintNotice("paste the message's text, then press Ctrl-D");

  Progress progress("decrypting", input, &output);
  NOMEN_ASSIGN(const Decrypted decrypted,
               context.arguments.Has("--offline")
                   ? context.keyring.Decrypt(progress, progress, options)
                   : AgentOf(context).Decrypt(progress, progress, options));
  progress.Clear();
  NOMEN_TRY(SayWhoSigned(context, decrypted));
  NOMEN_TRY(output.Commit());
  return context.json() ? PrintResult(ReportDecrypted(decrypted)) : Status();
}

}  // namespace

Command DecryptCommand() {
  return {.name = "decrypt",
          .summary = "Decrypt, fetching the key if it is not at hand",
          .details =
              "The input is a binary message, or any text that holds an armored one, such as a "
              "quoted mail.\n\n"
              "Anyone can encrypt to a name, and a recipient can strip a signature, so only --from "
              "shows who sent a message. With it, nothing is written until the signature has "
              "verified. Without it, a pipe gets each part as it is checked, and may have had some "
              "when the rest turns out to be damaged.",
          .flags = WithSealFlags({kInputFlag,
                                  kOutputFlag,
                                  {"--from", "IDENTITY", "Refuse it unless this name signed it"},
                                  kMaxAgeFlag,
                                  {"--offline", "", "Use only the keys at hand"},
                                  kAuthorityFlag,
                                  kAsFlag,
                                  kJsonFlag,
                                  kTimeoutFlag,
                                  kHomeFlag}),
          .examples = {"nomen decrypt -o plan.pdf plan.nomen",
                       "nomen decrypt --from alice@example.com -o memo.pdf mail.txt",
                       "nomen decrypt --offline < logs.nomen | tar x"},
          .run = WithContext(RunDecrypt)};
}

}  // namespace nomen::cli

#include "core/base/check.h"
#include "seal/key_file.h"
#include "server/authority/create.h"
#include "server/cli/commands.h"
#include "server/cli/context.h"
#include "server/config/config.h"
#include "server/store/sqlite_store.h"

namespace nomen::daemon_cli {
namespace {

Result<Bundle> WriteAuthority(const StateDirectory& directory, const authority::Charter& charter,
                              const authority::Settings& settings) {
  NOMEN_ASSIGN(const seal::KeyFile seal,
               seal::KeyFile::Create(directory.seal_key(), SystemRandom()));
  NOMEN_TRY(
      os::ReplaceFile(directory.config(), AsBytes(config::FirstConfigText({settings})), 0600));
  NOMEN_ASSIGN(const auto store, store::CreateSqliteStore(directory.database()));
  return authority::CreateAuthority(*store, seal, charter, settings, os::SystemClock().Now(),
                                    SystemRandom());
}

Status Init(const Context& context) {
  const auto& [arguments, directory, format] = context;
  authority::Charter charter;
  NOMEN_ASSIGN(charter.parameter_set, ParseParameterSet(arguments.Get("--params", "ntru-2048")));
  NOMEN_ASSIGN(charter.period_length, ParsePeriodLength(arguments.Get("--period", "week")));
  NOMEN_ASSIGN(const seal::Kind seal_kind, seal::ParseKind(arguments.Get("--seal", "key-file")));
  authority::Settings settings;
  if (!arguments.Has("--address")) NOMEN_TRY(config::AddAddress("localhost:7443", settings));
  for (const std::string& each : arguments.All("--address"))
    NOMEN_TRY(config::AddAddress(each, settings));
  for (const std::string& each : arguments.All("--domain"))
    NOMEN_TRY(config::AddDomain(each, settings));

  std::string fingerprint;
  NOMEN_TRY(directory.Create([&](const StateDirectory& staged) -> Status {
    const Result<Bundle> bundle = WriteAuthority(staged, charter, settings);
    // To a command that asks no daemon, a failing store is a failing disk.
    if (bundle.code() == Code::kUnavailable) return Error(Code::kFailed, bundle.error().message);
    if (!bundle.ok()) return bundle.error();
    fingerprint = bundle->fingerprint().text();
    return {};
  }));

  Remark("Made an authority in " + directory.path().string() + ". Start it with `nomend serve`.");
  Remark("Its secrets are only as safe as " + directory.seal_key().string() + ":");
  Remark("with that file and the database, anyone can read every message, and without it nobody");
  Remark("can get a key again. Back up both, and keep them apart.");
  return PrintResult(format, fingerprint + "\n",
                     {{"fingerprint", fingerprint},
                      {"directory", directory.path().string()},
                      {"parameter_set", std::string(ParameterSetName(charter.parameter_set))},
                      {"period_length", std::string(PeriodLengthName(charter.period_length))},
                      {"seal", std::string(seal::KindName(seal_kind))},
                      {"seal_key_file", directory.seal_key().string()}});
}

}  // namespace

Command InitCommand() {
  return {
      .name = "init",
      .summary = "Make a new authority, and print its fingerprint",
      .details = "",
      .flags = {{"--params", "ntru-2048|ntru-1024", "The parameter set (default: ntru-2048)"},
                {"--period", "day|week|month|forever", "How long one key lasts (default: week)"},
                {"--address", "HOST:PORT", "What clients dial (default: localhost:7443)",
                 Times::kAny},
                {"--domain", "DOMAIN", "Serve only addresses in these domains", Times::kAny},
                {"--seal", "key-file", "What protects the secrets at rest"},
                kJsonFlag,
                kDirectoryFlag},
      .examples = {"nomend init --address keys.example.com:7443 --domain example.com"},
      .run = WithContext(Init)};
}

}  // namespace nomen::daemon_cli

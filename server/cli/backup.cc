#include "server/backup/backup.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "core/base/check.h"
#include "nomen/v1/custody.pb.h"
#include "os/clock.h"
#include "server/cli/admin_client.h"
#include "server/cli/backup_file.h"
#include "server/cli/commands.h"
#include "server/cli/direct.h"
#include "server/cli/new_seal.h"
#include "server/cli/seals.h"
#include "server/rpc/admin_socket.h"

namespace nomen::daemon_cli {
namespace {

// The first that was given.
std::optional<std::string> AnyOf(const Context& context, const std::vector<Flag>& flags) {
  for (const Flag& flag : flags) {
    if (flag.name() == kDirectoryFlag.name() || !context.arguments.Has(flag.name())) continue;
    return std::string(flag.name());
  }
  return std::nullopt;
}

constexpr Flag kOfflineFlag = {"--offline", "", "Read the store itself, and ask no daemon"};
constexpr Flag kSealFlag = {"--seal", "key-file|passphrase|shares|pkcs11",
                            "Put this backup under a new seal of its own"};

Status Verify(const Context& context) {
  const auto stray =
      AnyOf(context,
            WithAdminFlags(WithNewSealFlags(Naming::kNew, {kSealFlag, kOfflineFlag, kStoreFlag})));
  if (stray) return Error(Code::kInvalidInput, *stray + " does not go with --verify");
  NOMEN_ASSIGN(const config::Config config, ConfigOf(context));
  NOMEN_ASSIGN(const SealInput secrets, SealInput::Of(context, config));
  NOMEN_ASSIGN(BackupInput input, BackupInput::Open(context.arguments.Get("FILE")));
  NOMEN_ASSIGN(const backup::Header header, backup::ReadHeader(input));
  NOMEN_ASSIGN(const SecretKey storage_key, secrets.Open({header.seal}, "the backup"));
  NOMEN_ASSIGN(const backup::Contents contents,
               backup::VerifyBackup(header, authority::Vault(storage_key), input));

  Members report = DescribeBackup(header);
  report.insert(report.end(), {{"generations", uint64_t{contents.summary.generations.size()}},
                               {"bundle_serial", contents.summary.bundle.serial()},
                               {"revocations_serial", contents.summary.revocations.serial()},
                               {"holders", contents.holders},
                               {"devices", contents.devices},
                               {"grants", contents.grants},
                               {"keys", contents.keys},
                               {"audit_records", contents.audit_records},
                               {"forged_rows", contents.forged_rows}});
  Remark("The backup is whole, and its master keys load.");
  if (contents.forged_rows > 0) {
    Remark("warning: the store held rows with a wrong MAC, which a restore leaves out");
  }
  return PrintResult(context.format, Table(report), report);
}

Status TakeFromDaemon(const Context& context, Sink& sink) {
  NOMEN_ASSIGN(const AdminClient daemon, AdminClient::Connect(context));
  const v1::TakeBackupRequest request;
  return daemon.Stream<v1::TakeBackupResponse>(
      "/nomen.v1.CustodyService/TakeBackup", AdminClient::Only(request),
      [&](const v1::TakeBackupResponse& part) { return sink.Write(AsBytes(part.chunk())); });
}

Result<std::optional<NewSeal>> OwnSealOf(const Context& context) {
  if (!context.arguments.Has("--seal")) {
    const auto stray = AnyOf(context, WithNewSealFlags(Naming::kNew, {}));
    if (stray) return Error(Code::kInvalidInput, *stray + " goes with --seal");
    return std::optional<NewSeal>();
  }
  NOMEN_ASSIGN(NewSeal own, NewSeal::Of(context, Naming::kNew));
  if (own.kind() == seal::Kind::kKeyFile && own.key_file().empty()) {
    return Error(Code::kInvalidInput, "a backup's own key file has no default place",
                 "name it with --new-seal-key");
  }
  if (own.prints_shares() && context.arguments.Get("FILE") == "-") {
    return Error(Code::kInvalidInput, "the shares would be printed into the backup",
                 "add --shares-dir");
  }
  return std::optional(std::move(own));
}

Status TakeFromStore(const Context& context, const config::Config& config, Sink& sink) {
  NOMEN_ASSIGN(const SealInput secrets, SealInput::Of(context, config));
  NOMEN_ASSIGN(std::optional<NewSeal> own, OwnSealOf(context));
  NOMEN_ASSIGN(const auto store, StoreOf(context, config));
  NOMEN_ASSIGN(const authority::StoredSeal stored, authority::ReadSeal(*store));
  NOMEN_ASSIGN(const SecretKey storage_key, secrets.Open({stored}, "the authority"));
  backup::BackupOptions options;
  if (own) {
    NOMEN_TRY(own->Ask("the backup"));
    NOMEN_ASSIGN(options.seal, own->Wrap(storage_key, {}));
  }
  return backup::WriteBackup(*store, authority::Vault(storage_key), options,
                             os::SystemClock().Now(), SystemRandom(), sink);
}

Result<bool> AsksTheDaemon(const Context& context) {
  const auto direct =
      AnyOf(context,
            WithSealFlags(WithNewSealFlags(Naming::kNew, {kSealFlag, kOfflineFlag, kStoreFlag})));
  if (const auto remote = AnyOf(context, WithAdminFlags({}))) {
    if (direct) return Error(Code::kInvalidInput, *direct + " does not go with " + *remote);
    return true;
  }
  if (direct) return false;
  NOMEN_TRY(context.directory.ExpectAuthority());
  NOMEN_ASSIGN(const auto socket, rpc::AdminSocket::In(context.directory.path()));
  return socket.Connect({}).code() != Code::kUnavailable;
}

Status Backup(const Context& context) {
  if (context.arguments.Has("--verify")) return Verify(context);
  const std::string file = context.arguments.Get("FILE");
  if (file == "-" && context.format == Format::kJson) {
    return Error(Code::kInvalidInput, "the report would be printed into the backup",
                 "name a file, or leave --json out");
  }
  NOMEN_ASSIGN(const bool from_daemon, AsksTheDaemon(context));
  NOMEN_ASSIGN(BackupOutput output, BackupOutput::Open(file));
  if (from_daemon) {
    NOMEN_TRY(TakeFromDaemon(context, output));
  } else {
    NOMEN_ASSIGN(const config::Config config, ConfigOf(context));
    NOMEN_TRY(AsLocalFailure(config, TakeFromStore(context, config, output)));
  }
  NOMEN_ASSIGN(const backup::Header header, output.Commit());

  Remark("Wrote a backup of " + std::to_string(output.size()) + " bytes. It opens only with its " +
         std::string(seal::KindName(header.seal.kind)) + " seal, whose secret is not in it.");
  Members report = DescribeBackup(header);
  report.insert(report.end(), {{"file", file}, {"size", output.size()}});
  return PrintResult(context.format, "", report);
}

}  // namespace

Command BackupCommand() {
  return {
      .name = "backup",
      .summary = "Write the whole state to one sealed file, or check such a file",
      .details =
          "A running daemon takes the backup while it serves, and no secret is needed. With no "
          "daemon, or with any flag for the seal or the store, this opens the seal and reads the "
          "store itself.\n\n"
          "The file holds neither the seal's secret nor nomend.toml. It replaces only an earlier "
          "backup of the same authority, and only once it is whole.",
      .flags = WithAdminFlags(WithNewSealFlags(
          Naming::kNew,
          WithSealFlags({{"FILE", "FILE", "The backup, or - for a standard stream", Times::kOnce},
                         {"--verify", "", "Read all of FILE and load its keys; change nothing"},
                         kOfflineFlag,
                         kStoreFlag,
                         kSealFlag,
                         kJsonFlag}))),
      .examples = {"nomend backup monday.backup", "nomend backup --verify monday.backup",
                   "nomend backup --seal passphrase offsite.backup"},
      .run = WithContext(Backup)};
}

}  // namespace nomen::daemon_cli

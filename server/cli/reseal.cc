#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <string>
#include <system_error>

#include "core/base/check.h"
#include "os/clock.h"
#include "seal/key_file.h"
#include "server/cli/commands.h"
#include "server/cli/direct.h"
#include "server/cli/new_seal.h"
#include "server/cli/seals.h"
#include "server/config/edit.h"

namespace nomen::daemon_cli {
namespace {

using authority::StoredSeal;
using seal::Kind;

constexpr std::string_view kOf = "the authority";

bool Opens(const os::Path& key_file, const StoredSeal& stored) {
  return stored.kind == Kind::kKeyFile && seal::KeyFile(key_file).Unwrap(stored.wrapped).ok();
}

Status SyncBeside(const os::Path& file) {
  return os::SyncDirectory(file.has_parent_path() ? file.parent_path() : ".");
}

// No key is ever deleted: a backup may need it. This gives `file` a second name, and returns it.
Result<os::Path> KeepAsOld(const os::Path& file, const os::Path& key_file) {
  for (int number = 1;; ++number) {
    os::Path old = key_file.native() + ".old-" + std::to_string(number);
    std::error_code absent;
    if (std::filesystem::equivalent(file, old, absent) || link(file.c_str(), old.c_str()) == 0) {
      NOMEN_TRY(SyncBeside(old));
      return old;
    }
    if (errno != EEXIST) return os::SystemError("create", old);
  }
}

// Until this ends, the authority opens with the next key file.
Status TakeUpNextKey(const os::Path& key_file) {
  NOMEN_ASSIGN(const bool present, Exists(key_file));
  if (present) {
    NOMEN_ASSIGN(const os::Path old, KeepAsOld(key_file, key_file));
    Remark("The earlier key is now " + old.string() + ". Move it off this machine.");
  }
  if (std::rename(NextKeyFile(key_file).c_str(), key_file.c_str()) != 0) {
    return os::SystemError("replace", key_file);
  }
  return SyncBeside(key_file);
}

Status FinishInterrupted(const os::Path& key_file, const StoredSeal& stored) {
  const os::Path next = NextKeyFile(key_file);
  NOMEN_ASSIGN(const bool interrupted, Exists(next));
  if (!interrupted) return {};
  if (Opens(next, stored)) return TakeUpNextKey(key_file);
  NOMEN_TRY(KeepAsOld(next, key_file));
  return unlink(next.c_str()) == 0 ? Status() : os::SystemError("remove", next);
}

Status CheckNewKeyFile(const NewSeal& wanted, const os::Path& key_file, const StoredSeal& from) {
  if (wanted.kind() != Kind::kKeyFile) return {};
  if (!wanted.key_file().empty()) {
    if (!Opens(wanted.key_file(), from)) return {};
    return Error(Code::kInvalidInput, wanted.key_file().string() + " holds the present key",
                 "name another file, or leave --new-seal-key out to replace the key in place");
  }
  std::error_code absent;
  if (!std::filesystem::is_symlink(key_file, absent)) return {};
  return Error(Code::kInvalidInput, key_file.string() + " is a link, so it cannot be replaced",
               "say where the new key is to be with --new-seal-key");
}

// The seal has changed, so nothing here may fail the command.
void PointConfigAt(const NewSeal& wanted, const StateDirectory& directory) {
  Result<config::Config> config = directory.LoadConfig();
  if (!config.ok()) return Remark("warning: " + config.error().message);
  const seal::Location before = config->seal;
  wanted.Describe(config->seal);
  if (config->seal != before) {
    const Status saved = config::SaveStoreAndSeal(directory.config(), *config);
    const std::string key = wanted.kind() == Kind::kPkcs11 ? "seal_pkcs11_uri" : "seal_key_file";
    Remark(saved.ok() ? "Set " + key + " in " + directory.config().string() + "."
                      : "warning: set " + key + " before the next start: " + saved.error().message);
  }
  if (wanted.kind() == Kind::kPassphrase && !before.passphrase_file.empty()) {
    Remark("The next start reads the new passphrase from " + before.passphrase_file.string() + ".");
  }
  if (wanted.kind() == Kind::kPkcs11 && !before.pin_file.empty()) {
    Remark("The next start reads this token's PIN from " + before.pin_file.string() + ".");
  }
}

Result<os::Descriptor> LockOutOtherReseals(const StateDirectory& directory) {
  NOMEN_TRY(os::MakePrivateDirectory(directory.path()));
  // A key that root made would be closed to the daemon's user.
  NOMEN_TRY(os::CheckPrivateDirectory(directory.path()));
  Result<os::Descriptor> lock = os::LockFile(directory.path() / "reseal.lock", os::IfLocked::kFail);
  if (lock.code() != Code::kUnavailable) return lock;
  return Error(Code::kFailed, "another reseal is using " + directory.path().string());
}

Status ResealStore(const Context& context, const config::Config& config) {
  NOMEN_ASSIGN(const SealInput input, SealInput::Of(context, config));
  NOMEN_ASSIGN(NewSeal wanted, NewSeal::Of(context, Naming::kNew));
  NOMEN_ASSIGN(const auto store, StoreOf(context, config));
  NOMEN_ASSIGN(const os::Descriptor lock, LockOutOtherReseals(context.directory));
  NOMEN_ASSIGN(const StoredSeal from, authority::ReadSeal(*store));
  NOMEN_ASSIGN(const SecretKey storage_key, input.Open({from}, kOf));
  NOMEN_TRY(FinishInterrupted(input.key_file, from));
  NOMEN_TRY(CheckNewKeyFile(wanted, input.key_file, from));
  NOMEN_TRY(wanted.Ask(kOf));

  NOMEN_ASSIGN(const StoredSeal to, wanted.Wrap(storage_key, NextKeyFile(input.key_file)));
  const Status replaced =
      authority::ReplaceSeal(*store, storage_key, from, to, {}, os::SystemClock().Now());
  if (replaced.code() == Code::kUnavailable) {
    Remark("The seal may have changed all the same: keep both secrets until a reseal succeeds.");
  }
  if (!replaced.ok()) return replaced.error();

  Remark("The authority is now under a new " + std::string(seal::KindName(to.kind)) + " seal.");
  const bool in_place = to.kind == Kind::kKeyFile && wanted.key_file().empty();
  PointConfigAt(wanted, context.directory);
  if (in_place) NOMEN_TRY(TakeUpNextKey(input.key_file));
  wanted.Advise(input.key_file);
  if (from.kind == Kind::kKeyFile && !in_place) {
    Remark("Move " + input.key_file.string() + " off this machine.");
  }
  Remark("Take a backup now. Earlier ones open with the old secret, and give the same keys.");
  if (const Status scrubbed = store->Scrub(); !scrubbed.ok()) {
    return Error(Code::kFailed,
                 "the old seal may still be in the store's files: " + scrubbed.error().message,
                 "the new seal is in force; to erase the old one, reseal once more");
  }
  return PrintResult(context.format, "",
                     {{"seal", std::string(seal::KindName(to.kind))},
                      {"previous_seal", std::string(seal::KindName(from.kind))}});
}

Status Reseal(const Context& context) {
  NOMEN_ASSIGN(const config::Config config, ConfigOf(context));
  return AsLocalFailure(config, ResealStore(context, config));
}

}  // namespace

Command ResealCommand() {
  return {
      .name = "reseal",
      .summary = "Put the authority under a new seal",
      .details =
          "It takes the present seal's secret, and works whether or not a daemon is running. After "
          "a crash the authority opens with the old secret or with the new one.\n\n"
          "The key inside the seal stays the same. Whoever has the old secret and an earlier copy "
          "of the store, or an earlier backup, still has that key.",
      .flags = WithNewSealFlags(Naming::kNew,
                                WithSealFlags({{"--seal", "key-file|passphrase|shares|pkcs11",
                                                "The kind of the new seal", Times::kOnce},
                                               kStoreFlag,
                                               kJsonFlag,
                                               kDirectoryFlag})),
      .examples = {"nomend reseal --seal passphrase",
                   "nomend reseal --seal shares --shares 5 --threshold 3 --shares-dir /media/usb",
                   "nomend reseal --seal key-file --passphrase-file old.txt"},
      .run = WithContext(Reseal)};
}

}  // namespace nomen::daemon_cli

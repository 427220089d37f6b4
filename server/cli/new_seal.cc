#include "server/cli/new_seal.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <utility>

#include "core/base/check.h"
#include "core/base/codec.h"
#include "core/base/ct.h"
#include "seal/key_file.h"
#include "seal/passphrase.h"
#include "seal/pkcs11.h"
#include "server/cli/direct.h"
#include "server/cli/seals.h"

namespace nomen::daemon_cli {
namespace {

using seal::Kind;

struct NewFlag {
  Kind kind;
  Flag plain;
  std::string_view with_new = {};

  Flag As(Naming naming) const {
    Flag flag = plain;
    if (naming == Naming::kNew && !with_new.empty()) flag.names = with_new;
    return flag;
  }
};

constexpr std::array<NewFlag, 9> kFlags = {{
    {Kind::kKeyFile,
     {"--seal-key", "FILE", "The new seal's key file, which is made if it is missing"},
     "--new-seal-key"},
    {Kind::kPassphrase,
     {"--passphrase-file", "FILE", "Read the new passphrase from this file"},
     "--new-passphrase-file"},
    {Kind::kPassphrase,
     {"--passphrase-fd", "N", "Read it from this descriptor"},
     "--new-passphrase-fd"},
    {Kind::kShares, {"--shares", "N", "How many shares to deal (default: 5)"}},
    {Kind::kShares, {"--threshold", "K", "How many of them open the seal (default: most of them)"}},
    {Kind::kShares, {"--shares-dir", "DIR", "Write each share to a file here, and print none"}},
    {Kind::kPkcs11,
     {"--pkcs11", "URI", "The new seal's key on a token, which is made if it is missing"},
     "--new-pkcs11"},
    {Kind::kPkcs11,
     {"--pin-file", "FILE", "Read that token's PIN from this file"},
     "--new-pin-file"},
    {Kind::kPkcs11, {"--pin-fd", "N", "Read it from this descriptor"}, "--new-pin-fd"},
}};

// As /dev/null does.
bool Discards(int descriptor) {
  struct stat found {};
  return fstat(descriptor, &found) != 0 || (S_ISCHR(found.st_mode) && isatty(descriptor) == 0);
}

SecretBytes LineOf(const seal::Share& share) {
  return Encoder().Fixed(share.ToText().Expose()).Literal("\n").TakeSecret();
}

}  // namespace

std::vector<Flag> WithNewSealFlags(Naming naming, std::vector<Flag> flags) {
  for (const NewFlag& each : kFlags) flags.push_back(each.As(naming));
  return flags;
}

Status CreateSecretFile(const os::Path& path, ByteView secret) {
  const os::Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!file.valid()) return os::SystemError("create", path);
  Status written = os::WriteFully(file.get(), path, secret);
  if (written.ok() && fsync(file.get()) != 0) written = os::SystemError("write", path);
  if (written.ok()) return os::SyncDirectory(path.has_parent_path() ? path.parent_path() : ".");
  unlink(path.c_str());
  return written;
}

Result<NewSeal> NewSeal::Of(const Context& context, Naming naming) {
  const command_line::Arguments& arguments = context.arguments;
  const std::string start = naming == Naming::kNew ? "--new-" : "--";
  NewSeal made;
  NOMEN_ASSIGN(made.kind_, seal::ParseKind(arguments.Get("--seal", "key-file")));
  for (const NewFlag& each : kFlags) {
    const std::string_view name = each.As(naming).name();
    if (!arguments.Has(name) || each.kind == made.kind_) continue;
    return Error(Code::kInvalidInput,
                 std::string(name) + " goes with --seal " + std::string(seal::KindName(each.kind)));
  }

  if (made.kind_ == Kind::kShares) NOMEN_TRY(made.PlanShares(context));
  if (const auto file = arguments.Find(start + "seal-key")) {
    NOMEN_ASSIGN(made.key_file_, Absolute(*file));
  }
  if (made.kind_ == Kind::kPkcs11) {
    made.pkcs11_uri_ = arguments.Get(start + "pkcs11");
    if (made.pkcs11_uri_.empty()) {
      return Error(Code::kInvalidInput, "a pkcs11 seal needs a key on a token",
                   "name it, as in " + start + "pkcs11 'pkcs11:token=nomen;object=seal'");
    }
    NOMEN_TRY(seal::Pkcs11::CheckUri(made.pkcs11_uri_));
  }
  if (made.kind_ == Kind::kPkcs11 || made.kind_ == Kind::kPassphrase) {
    const std::string stem = start + (made.kind_ == Kind::kPkcs11 ? "pin" : "passphrase");
    NOMEN_ASSIGN(made.source_, SourceOf(arguments, stem));
    if (made.source_.is_terminal() && !seal::HasTerminal()) {
      return Error(Code::kInvalidInput, "there is no terminal to ask on for the new seal's secret",
                   "pass it with " + stem + "-file or " + stem + "-fd");
    }
  }
  return made;
}

Status NewSeal::PlanShares(const Context& context) {
  NOMEN_ASSIGN(const auto given_count, context.arguments.Number("--shares", 2, UINT8_MAX));
  NOMEN_ASSIGN(const auto threshold, context.arguments.Number("--threshold", 2, UINT8_MAX));
  const uint32_t count = given_count.value_or(5);
  NOMEN_ASSIGN(shares_,
               seal::Shares::Deal(threshold.value_or(count / 2 + 1), count, SystemRandom()));
  shares_directory_ = context.arguments.Get("--shares-dir");
  if (!prints_shares()) return {};
  if (context.format == Format::kJson) {
    return Error(Code::kInvalidInput, "shares are not part of a JSON report", "add --shares-dir");
  }
  if (Discards(STDOUT_FILENO)) {
    return Error(Code::kInvalidInput, "the shares would be lost: standard output leads nowhere",
                 "keep the output, or add --shares-dir");
  }
  return {};
}

Status NewSeal::Ask(std::string_view of) {
  if (kind_ == Kind::kPassphrase) {
    NOMEN_ASSIGN(seal::Passphrase passphrase, seal::Passphrase::ReadNew(source_, of));
    seal_ = std::make_unique<seal::Passphrase>(std::move(passphrase));
  } else if (kind_ == Kind::kPkcs11) {
    NOMEN_ASSIGN(seal::Pkcs11 token, seal::Pkcs11::Read(pkcs11_uri_, source_));
    seal_ = std::make_unique<seal::Pkcs11>(std::move(token));
  }
  return {};
}

Status NewSeal::HandOutShares() const {
  if (prints_shares()) {
    for (const seal::Share& share : shares_->at_hand()) {
      NOMEN_TRY(os::WriteFully(STDOUT_FILENO, "standard output", LineOf(share).Expose()));
    }
    // These two say that it is no file.
    if (fsync(STDOUT_FILENO) == 0 || errno == EINVAL || errno == EROFS) return {};
    return os::SystemError("write", "standard output");
  }
  const auto file_of = [&](const seal::Share& share) {
    return shares_directory_ / ("share-" + std::to_string(share.number) + ".txt");
  };
  NOMEN_TRY(os::MakePrivateDirectory(shares_directory_));
  for (const seal::Share& share : shares_->at_hand()) {
    NOMEN_ASSIGN(const bool taken, Exists(file_of(share)));
    if (!taken) continue;
    return Error(Code::kInvalidInput, file_of(share).string() + " exists, and may still be needed",
                 "name another --shares-dir");
  }
  for (const seal::Share& share : shares_->at_hand()) {
    NOMEN_TRY(CreateSecretFile(file_of(share), LineOf(share).Expose()));
  }
  return {};
}

Result<const seal::Seal*> NewSeal::Make(const os::Path& default_key_file) {
  if (shares_) {
    NOMEN_TRY(HandOutShares());
    return &*shares_;
  }
  if (kind_ == Kind::kKeyFile) {
    const os::Path& file = key_file_.empty() ? default_key_file : key_file_;
    NOMEN_ASSIGN(const bool present, Exists(file));
    if (!present || key_file_.empty()) NOMEN_TRY(seal::KeyFile::Create(file, SystemRandom()));
    seal_ = std::make_unique<seal::KeyFile>(file);
  }
  NOMEN_CHECK(seal_ != nullptr);
  return seal_.get();
}

Result<authority::StoredSeal> NewSeal::Wrap(const SecretKey& storage_key,
                                            const os::Path& default_key_file) {
  NOMEN_ASSIGN(const seal::Seal* const made, Make(default_key_file));
  NOMEN_ASSIGN(authority::StoredSeal stored,
               authority::WrapUnder(*made, storage_key, SystemRandom()));
  NOMEN_ASSIGN(const SecretKey again, made->Unwrap(stored.wrapped));
  NOMEN_CHECK(ct::Equal(again.Expose(), storage_key.Expose()));
  return stored;
}

void NewSeal::Describe(seal::Location& location) const {
  if (!key_file_.empty()) location.key_file = key_file_;
  if (!pkcs11_uri_.empty()) location.pkcs11_uri = pkcs11_uri_;
}

void NewSeal::Advise(const os::Path& default_key_file) const {
  switch (kind_) {
    case Kind::kKeyFile:
      Remark("Its secrets are only as safe as " +
             (key_file_.empty() ? default_key_file : key_file_).string() + ":");
      Remark(
          "with that file and the store or a backup, anyone can read every message, and without");
      Remark("it nobody can get a key again. It is not in a backup: copy it, and keep it apart.");
      return;
    case Kind::kPassphrase:
      Remark("Without the passphrase nobody can get a key again. After each start, give it to");
      Remark("`nomend unseal`, unless seal_passphrase_file in nomend.toml names a file with it.");
      return;
    case Kind::kShares:
      Remark("Any " + std::to_string(shares_->threshold()) + " of the " +
             std::to_string(shares_->count()) + " shares " +
             (prints_shares() ? "that were printed" : "in " + shares_directory_.string()) +
             " open it, and there is no other copy.");
      Remark("Give each to its holder. After each start, they give them to `nomend unseal`.");
      return;
    case Kind::kPkcs11:
      Remark("After each start, give the PIN to `nomend unseal`, unless seal_pin_file in");
      Remark("nomend.toml names a file with it. A backup opens only with this token too: to");
      Remark("outlive the token, take backups with `nomend backup --seal KIND`.");
      return;
  }
}

}  // namespace nomen::daemon_cli

#include "server/cli/remote.h"

#include <openssl/err.h>
#include <openssl/pem.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "core/base/armor.h"
#include "core/base/check.h"
#include "core/base/codec.h"
#include "core/base/text.h"
#include "core/trust/bundle_contents.h"
#include "os/file.h"

namespace nomen::daemon_cli {
namespace {

constexpr size_t kMaxPemSize = size_t{1} << 20;

Result<Text> ReadPem(const std::string& path) {
  NOMEN_ASSIGN(const SecretBytes saved, os::ReadFile(path, kMaxPemSize));
  Result<Text> text = Text::Decode(saved.Expose());
  if (!text.ok()) return Error(Code::kInvalidInput, path + " is not text", "convert it to PEM");
  return text;
}

template <typename T>
std::unique_ptr<T, void (*)(T*)> Parse(const Text& pem,
                                       T* (*read)(BIO*, T**, pem_password_cb*, void*),
                                       void (*free)(T*)) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> source(
      BIO_new_mem_buf(pem.Expose().data(), static_cast<int>(pem.Expose().size())), BIO_free);
  const auto no_passphrase = [](char*, int, int, void*) { return -1; };
  T* const parsed = source ? read(source.get(), nullptr, no_passphrase, nullptr) : nullptr;
  ERR_clear_error();
  return {parsed, free};
}

// gRPC would report any of these as a failure to connect.
Status CheckPair(const Text& certificates, const Text& key) {
  const auto leaf = Parse(certificates, PEM_read_bio_X509, X509_free);
  if (!leaf) return Error(Code::kInvalidInput, "--cert holds no certificate in PEM");
  const auto private_key = Parse(key, PEM_read_bio_PrivateKey, EVP_PKEY_free);
  if (!private_key) {
    return Error(Code::kInvalidInput, "--key holds no private key in PEM, or one with a passphrase",
                 "for one with a passphrase, use --key <(openssl pkey -in FILE)");
  }
  if (X509_check_private_key(leaf.get(), private_key.get()) == 1) return {};
  ERR_clear_error();
  return Error(Code::kInvalidInput, "--key is not the key of the first certificate in --cert");
}

}  // namespace

std::string AnchorsOf(const Bundle& bundle) {
  std::string anchors;
  for (const Bytes& anchor : bundle.contents().tls_anchors) anchors += Armor("CERTIFICATE", anchor);
  return anchors;
}

Result<std::optional<Remote>> FindRemote(const command_line::Arguments& arguments) {
  if (!arguments.Declares("--server")) return std::optional<Remote>();
  const auto given = [&](const command_line::Flag& flag) { return arguments.Has(flag.name()); };
  if (std::ranges::none_of(kRemoteFlags, given)) return std::optional<Remote>();
  if (!std::ranges::all_of(kRemoteFlags, given)) {
    return Error(Code::kInvalidInput, "--server, --bundle, --cert and --key go together",
                 "give all four for a remote daemon, or none for the local one");
  }
  NOMEN_ASSIGN(trust::Address address, trust::Address::Parse(arguments.Get("--server")));
  NOMEN_ASSIGN(const SecretBytes saved,
               os::ReadFile(arguments.Get("--bundle"), Bundle::kMaxSavedSize));
  NOMEN_ASSIGN(const Bundle bundle, Bundle::Parse(saved.Expose()));
  std::string anchors = AnchorsOf(bundle);
  NOMEN_CHECK(!anchors.empty());  // With none, gRPC would trust the system's.

  NOMEN_ASSIGN(const Text certificates, ReadPem(arguments.Get("--cert")));
  NOMEN_ASSIGN(const Text key, ReadPem(arguments.Get("--key")));
  NOMEN_TRY(CheckPair(certificates, key));
  return std::optional(Remote{std::move(address), bundle.contents().tls_name, std::move(anchors),
                              std::string(certificates.Expose()),
                              Encoder().Literal(key.Expose()).TakeSecret()});
}

}  // namespace nomen::daemon_cli

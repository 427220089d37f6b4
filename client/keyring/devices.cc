// The part of Home that keeps device keys.

#include "client/keyring/home.h"
#include "client/keyring/layout.h"
#include "client/keyring/record.h"
#include "core/base/codec.h"
#include "core/trust/bundle_contents.h"

namespace nomen::keyring {
namespace {

constexpr const char* kRemedy =
    "restore it from a backup, or ask for a new invite and run `nomen enroll`";

std::string DeviceFile(const Fingerprint& authority, const Identity& identity) {
  return Join(Under(authority, "devices"), FileNameOf(identity));
}

std::string PendingFile(const Fingerprint& authority, const InviteTag& invite) {
  return Join(Under(authority, "pending"), ToHex(invite));
}

Status WriteDevice(Store& store, const Fingerprint& authority, const Device& device) {
  Encoder body;
  body.Text8(device.identity.text()).Fixed(device.invite).Bytes16(device.key.Expose());
  body.Bytes16(device.endorsement);
  body.U64(static_cast<uint64_t>(device.ends.value_or(Time()).time_since_epoch().count()));
  return WriteRecord(store, DeviceFile(authority, device.identity), body.view());
}

Result<std::optional<Device>> ReadDevice(const Store& store, const std::string& name) {
  NOMEN_ASSIGN(const std::optional<SecretBytes> body, ReadRecord(store, name));
  if (!body.has_value()) return std::nullopt;
  Decoder in(body->Expose());
  Result<Identity> identity = Identity::ParseCanonical(in.Text8());
  const InviteTag invite = in.Array<32>();
  const ByteView key = in.Bytes16();
  const ByteView endorsement = in.Bytes16();
  const Time ends{std::chrono::seconds(static_cast<int64_t>(in.U64()))};
  if (!in.done() || !identity.ok()) return DamagedRecord(store, name);
  return Device{*std::move(identity), invite, SecretBytes(key),
                Bytes(endorsement.begin(), endorsement.end()),
                ends == Time() ? std::nullopt : std::optional(ends)};
}

// A damaged file counts as none: its key is lost either way, and enrolling is the remedy.
Result<std::optional<SecretBytes>> KeySentWith(const Store& store, const Fingerprint& authority,
                                               const InviteTag& invite) {
  NOMEN_ASSIGN(const std::vector<std::string> files,
               PathsOf(store, Under(authority, "devices"), std::nullopt));
  for (const std::string& file : files) {
    Result<std::optional<Device>> read = ReadDevice(store, file);
    if (read.code() == Code::kDamaged) continue;
    NOMEN_ASSIGN(std::optional<Device> device, std::move(read));
    if (device.has_value() && device->invite == invite) return std::move(device->key);
  }
  Result<std::optional<SecretBytes>> pending = ReadRecord(store, PendingFile(authority, invite));
  if (pending.code() == Code::kDamaged) return std::nullopt;
  return pending;
}

}  // namespace

InviteTag TagOf(const trust::Invite& invite) {
  return Hash("nomen/v1/pending-file",
              {Encoder().U64(invite.number).view(), invite.secret.Expose()});
}

Result<falcon::PrivateKey> ParseDeviceKey(const Bundle& bundle, const SecretBytes& secret) {
  Result<falcon::PrivateKey> key =
      falcon::PrivateKey::Parse(bundle.contents().params().signatures, secret.Expose());
  if (key.ok()) return key;
  return Error(Code::kFailed, "the keyring's device key is damaged", kRemedy);
}

Result<std::vector<Device>> Home::Devices(const Fingerprint& authority, const Names& names) const {
  NOMEN_ASSIGN(const std::vector<std::string> files,
               PathsOf(*store_, Under(authority, "devices"), names));
  std::vector<Device> devices;
  for (const std::string& file : files) {
    Result<std::optional<Device>> device = ReadDevice(*store_, file);
    if (!device.ok()) return WithRemedy(device.error(), kRemedy);
    if (device->has_value()) devices.push_back(**std::move(device));
  }
  std::ranges::sort(devices, {}, &Device::identity);
  return devices;
}

Result<SecretBytes> Home::BeginEnrolment(const trust::Invite& invite, const SecretBytes& fresh) {
  const InviteTag tag = TagOf(invite);
  std::optional<SecretBytes> sent;
  NOMEN_TRY(store_->Exclusively([&]() -> Status {
    NOMEN_ASSIGN(sent, KeySentWith(*store_, invite.fingerprint, tag));
    if (sent.has_value()) return {};
    return WriteRecord(*store_, PendingFile(invite.fingerprint, tag), fresh.Expose());
  }));
  return sent.value_or(fresh);
}

Status Home::FinishEnrolment(const Fingerprint& authority, const Device& device) {
  return store_->Exclusively([&]() -> Status {
    NOMEN_TRY(WriteDevice(*store_, authority, device));
    return store_->Remove(PendingFile(authority, device.invite));
  });
}

Status Home::UpdateDevice(const Fingerprint& authority, const Device& device) {
  return store_->Exclusively([&]() -> Status {
    NOMEN_ASSIGN(const std::vector<Device> held, Devices(authority, std::vector{device.identity}));
    if (held.empty() || held.front().invite != device.invite) return {};
    return WriteDevice(*store_, authority, device);
  });
}

}  // namespace nomen::keyring

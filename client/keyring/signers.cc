// The part of Home that chooses among enrolments, and checks that one may sign.

#include "client/keyring/home.h"
#include "core/base/check.h"
#include "core/envelope/encrypt.h"
#include "core/envelope/signer.h"
#include "core/trust/revocation_contents.h"

namespace nomen::keyring {

Result<Device> Home::GetDevice(const Bundle& bundle,
                               const std::optional<Identity>& identity) const {
  Names names;
  if (identity.has_value()) names = std::vector{*identity};
  NOMEN_ASSIGN(std::vector<Device> devices, Devices(bundle.fingerprint(), names));
  if (devices.size() == 1) return std::move(devices.front());
  const std::string with = " with " + envelope::AuthorityName(bundle);
  if (devices.empty()) {
    return Error(Code::kNoKey,
                 "this keyring is not enrolled" +
                     (identity.has_value() ? " as " + identity->text() : "") + with,
                 "ask the authority's operator for an invite and run `nomen enroll`");
  }
  return Error(Code::kInvalidInput,
               "this keyring is enrolled" + with + " as " + devices[0].identity.text() +
                   (devices.size() == 2 ? " and " + devices[1].identity.text() : " and others"),
               "choose one with --as; `nomen status` lists them");
}

Result<Signer> Home::GetSigner(const Fingerprint& authority, const Identity& identity) const {
  NOMEN_ASSIGN(const Bundle bundle, GetBundle(authority));
  NOMEN_ASSIGN(const Device device, GetDevice(bundle, identity));
  constexpr const char* kFetch = "run `nomen fetch` when the authority can be reached";
  const std::string cannot =
      "cannot sign as " + device.identity.text() + " of " + envelope::AuthorityName(bundle) + ": ";
  NOMEN_ASSIGN(const std::optional<RevocationList> list, FindRevocations(authority));
  const Error revoked(Code::kRefused, cannot + "this device has been revoked",
                      "ask the authority's operator for an invite and run `nomen enroll`");
  if (list.has_value() && trust::ListsDevice(*list, device.id.bytes)) return revoked;
  const Result<trust::Endorsement> endorsement =
      trust::Endorsement::Verify(bundle, device.endorsement);
  if (!endorsement.ok()) {
    return Error(Code::kNoKey, cannot + endorsement.error().message, kFetch);
  }
  if (list.has_value() && !trust::CheckNotRevoked(*list, *endorsement).ok()) return revoked;
  NOMEN_ASSIGN(falcon::PrivateKey key, GetDeviceKey(bundle, device));
  Result<Signer> signer = envelope::MakeSigner(bundle, device.endorsement, std::move(key));
  if (signer.ok()) return signer;
  return Error(Code::kNoKey, cannot + signer.error().message, kFetch);
}

}  // namespace nomen::keyring

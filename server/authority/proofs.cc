#include "server/authority/proofs.h"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <map>
#include <string>

#include "core/base/codec.h"

namespace nomen::authority {
namespace {

using Keys = std::map<Digest, Time>;

Keys KeysOf(const store::DeviceRow& device) {
  Keys keys;
  if (device.proof_type != store::kCertificateProof) return keys;
  for (Decoder in(device.proof_id); !in.rest().empty();) {
    const Digest hash = in.Array<sizeof(Digest)>();
    const std::chrono::seconds ends(static_cast<int64_t>(in.U64()));
    if (!in.ok()) break;
    keys.emplace(hash, ends);
  }
  return keys;
}

}  // namespace

Status AddCertificateKey(const CertificateKey& key, Time now, store::DeviceRow& device) {
  Keys keys = KeysOf(device);
  std::erase_if(keys, [&](const auto& listed) { return listed.second <= now; });
  keys[key.hash] = std::max(keys[key.hash], key.ends);
  if (keys.size() > kMaxCertificateKeys) {
    return Error(Code::kRefused,
                 "this device has enrolled with " + std::to_string(kMaxCertificateKeys) +
                     " keys whose certificates are still valid",
                 "its enrolment goes on; renew certificates less often, or keep their key");
  }
  Encoder out;
  for (const auto& [hash, ends] : keys) {
    out.Fixed(hash).U64(static_cast<uint64_t>(ends.time_since_epoch().count()));
  }
  device.proof_id = out.ToBytes();
  return {};
}

std::vector<Digest> CertificateKeysOf(const store::DeviceRow& device) {
  std::vector<Digest> hashes;
  for (const auto& [hash, ends] : KeysOf(device)) hashes.push_back(hash);
  return hashes;
}

Digest AccountHash(std::string_view identity, std::string_view issuer, std::string_view subject) {
  return Hash("nomen/v1/oidc-account",
              {Encoder().Text8(identity).Text16(issuer).Text16(subject).view()});
}

}  // namespace nomen::authority

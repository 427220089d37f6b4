#include "core/falcon/falcon.h"

#include <array>

#include "core/base/ct.h"
#include "core/falcon/encoding.h"
#include "core/ring/pack.h"
#include "core/symmetric/hash.h"
#include "core/trapdoor/trapdoor.h"

namespace nomen::falcon {
namespace {

// An attempt is too long, or too long to encode, about once in a thousand at worst.
constexpr int kMostAttempts = 16;

// Signed bits that hold a coefficient of a signature.
constexpr unsigned kSignatureBits = 12;

}  // namespace

struct PublicKey::State {
  State(const Params& chosen, ByteView encoded, const Poly& decoded, const simd::Backend& backend)
      : ring(chosen.n(), kQ, backend),
        h(ring.ToNtt(decoded)),
        params(chosen),
        bytes(encoded.begin(), encoded.end()) {}

  bool IsShort(const Poly& point, const Poly& s2) const {
    const Poly s1 = ring.SubtractProduct(point, ring.ToNtt(s2), h);
    return ring.Autocorrelation(s1, 0) + ring.Autocorrelation(s2, 0) <= params.lattice.norm_bound;
  }

  Ring ring;
  NttPoly h;
  const Params& params;
  Bytes bytes;
};

Result<PublicKey> PublicKey::Parse(const Params& params, ByteView bytes,
                                   const simd::Backend& backend) {
  const std::optional<Poly> h = DecodePublicKey(params, bytes);
  if (!h.has_value()) return Error(Code::kInvalidInput, "malformed Falcon public key");
  return PublicKey(std::make_shared<const State>(params, bytes, *h, backend));
}

const Params& PublicKey::params() const { return state_->params; }
ByteView PublicKey::bytes() const { return state_->bytes; }

bool PublicKey::Verify(ByteView message, ByteView signature) const {
  Poly s2(params().n());
  const std::optional<ByteView> salt = DecodeSignature(params(), signature, s2);
  return salt.has_value() && state_->IsShort(HashToPoint(params(), *salt, message), s2);
}

struct PrivateKey::State {
  Trapdoor trapdoor;
};

Result<PrivateKey> PrivateKey::Parse(const Params& params, ByteView secret,
                                     const simd::Backend& backend) {
  NOMEN_ASSIGN(Trapdoor trapdoor, Trapdoor::Expand(params.lattice, secret, backend));
  NOMEN_ASSIGN(PublicKey public_key,
               PublicKey::Parse(params, EncodePublicKey(params, trapdoor.public_key()), backend));
  return PrivateKey(std::move(public_key),
                    std::make_shared<const State>(State{std::move(trapdoor)}));
}

SecretBytes PrivateKey::Serialize() const { return state_->trapdoor.Pack(); }

// Two signatures of one point would give away a short lattice vector, so every attempt has its own
// salt. The seed depends on the message too, so that a generator which repeats, as in a restored
// virtual machine, gives either the same signature or an unrelated one.
Result<Bytes> PrivateKey::Sign(ByteView message, Random& random) const {
  NOMEN_TRY(CheckRoundingMode());
  const Params& params = public_key_.params();
  const Trapdoor& trapdoor = state_->trapdoor;
  for (int attempt = 0; attempt < kMostAttempts; ++attempt) {
    Secret<kSaltSize + SecretKey::kSize> drawn;
    NOMEN_TRY(random.Fill(drawn.ExposeForWriting()));
    const ByteView salt = drawn.Expose().first<kSaltSize>();
    ct::MarkSecret(drawn.Expose().last<SecretKey::kSize>());
    const SecretKey seed = DeriveKey(SecretKey(drawn.Expose().last<SecretKey::kSize>()),
                                     "nomen/v1/signing-seed", {salt, message});

    const Poly point = HashToPoint(params, salt, message);
    const Poly s2 = trapdoor.Sample(trapdoor.ring().ToNtt(point), seed);
    // This is the verifier's own test, so a fault cannot release a signature that fails it.
    if (!ct::Declassified(FitsSigned(s2, kSignatureBits)) ||
        !ct::Declassified(public_key_.state_->IsShort(point, s2))) {
      continue;
    }
    ct::Declassify(std::span(s2));  // It is the signature.
    if (std::optional<Bytes> signature = EncodeSignature(params, salt, s2)) {
      return *std::move(signature);
    }
  }
  return Error(Code::kFailed, "signing keeps giving invalid signatures",
               "this machine's arithmetic or memory is faulty");
}

}  // namespace nomen::falcon

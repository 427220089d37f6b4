// The seal that takes several people: any `threshold` of its shares open it, and fewer do not.

#ifndef NOMEN_SEAL_SHARES_H_
#define NOMEN_SEAL_SHARES_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "seal/seal.h"

namespace nomen::seal {

struct Share {
  using SetId = std::array<uint8_t, 8>;

  SetId set = {};
  uint8_t number = 0;  // From 1.
  SecretKey value;

  // One word that starts with "nomenshare1", and ends in a checksum.
  SecretBytes ToText() const;
};

struct FoundShare {
  Share share;
  std::string place;  // Such as "line 3 of shares.txt".
};

// Every share in a text, which may be wrapped, quoted, in capitals and among other words. Fails
// with kInvalidInput if there is none, or one is mistyped, and says where in `source`.
Result<std::vector<FoundShare>> FindShares(ByteView saved, std::string_view source);

// A set of shares, and those of them that are at hand.
class Shares final : public Seal {
 public:
  // A new set, with all at hand. Fails with kInvalidInput unless 2 <= threshold <= count <= 255.
  static Result<Shares> Deal(size_t threshold, size_t count, Random& random);

  // The set that made `wrapped`, with none at hand.
  static Result<Shares> Of(ByteView wrapped);

  // Fails with kInvalidInput, and changes nothing, for a share that is at hand already, is of
  // another set, or was not dealt.
  Status Add(const Share& share);

  size_t threshold() const { return threshold_; }
  size_t count() const { return checks_.size(); }
  const std::vector<Share>& at_hand() const { return at_hand_; }
  bool complete() const { return at_hand_.size() >= threshold_; }

  // These two fail unless it is complete.
  Kind kind() const override { return Kind::kShares; }
  Result<Bytes> Wrap(const SecretKey& key, Random& random) const override;
  Result<SecretKey> Unwrap(ByteView wrapped) const override;

 private:
  using Check = std::array<uint8_t, 16>;

  Shares() = default;
  static Check CheckOf(const Share& share);
  Bytes Header() const;
  Result<SecretKey> Combine() const;

  Share::SetId set_ = {};
  uint8_t threshold_ = 0;
  std::vector<Check> checks_;  // One for each share that was dealt.
  std::vector<Share> at_hand_;
};

}  // namespace nomen::seal

#endif  // NOMEN_SEAL_SHARES_H_

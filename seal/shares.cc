#include "seal/shares.h"

#include <algorithm>
#include <optional>

#include "core/base/check.h"
#include "core/base/codec.h"
#include "core/base/ct.h"
#include "core/symmetric/hash.h"
#include "seal/box.h"
#include "seal/shamir.h"

namespace nomen::seal {
namespace {

bool IsAllowed(size_t threshold, size_t count) {
  return 2 <= threshold && threshold <= count && count <= UINT8_MAX;
}

}  // namespace

Result<Shares> Shares::Deal(size_t threshold, size_t count, Random& random) {
  if (!IsAllowed(threshold, count)) {
    return Error(Code::kInvalidInput,
                 "cannot deal " + std::to_string(count) + " shares of which " +
                     std::to_string(threshold) + " open the seal",
                 "the threshold is at least 2 and at most the number of shares, which is at most "
                 "255");
  }
  Shares shares;
  shares.threshold_ = static_cast<uint8_t>(threshold);
  NOMEN_TRY(random.Fill(shares.set_));
  std::vector<SecretKey> coefficients(threshold);
  for (SecretKey& coefficient : coefficients) {
    NOMEN_ASSIGN(coefficient, random.NewKey());
  }
  for (size_t i = 1; i <= count; ++i) {
    const auto number = static_cast<uint8_t>(i);
    shares.at_hand_.push_back({shares.set_, number, Evaluate(coefficients, number)});
    shares.checks_.push_back(CheckOf(shares.at_hand_.back()));
  }
  return shares;
}

Result<Shares> Shares::Of(ByteView wrapped) {
  Shares shares;
  Decoder in(wrapped);
  shares.set_ = in.Array<sizeof(Share::SetId)>();
  shares.threshold_ = in.U8();
  shares.checks_.resize(in.U8());
  for (Check& check : shares.checks_) check = in.Array<sizeof(Check)>();
  in.Fixed(kKeyBoxSize);
  if (!in.done() || !IsAllowed(shares.threshold(), shares.count())) {
    return Error(Code::kInvalidInput, "the stored shares seal is malformed");
  }
  return shares;
}

Status Shares::Add(const Share& share) {
  const std::string name = "share " + std::to_string(share.number);
  if (share.set != set_) {
    return Error(Code::kInvalidInput, name + " belongs to another seal",
                 "use the shares that were dealt for this one; each reseal deals new ones");
  }
  if (share.number == 0 || share.number > count() ||
      !ct::Equal(CheckOf(share), checks_[share.number - 1U])) {
    return Error(Code::kInvalidInput, name + " is not the one that was dealt",
                 "ask its holder for the original, or use another share");
  }
  if (std::ranges::find(at_hand_, share.number, &Share::number) != at_hand_.end()) {
    return Error(Code::kInvalidInput, name + " has been given already", "give another share");
  }
  at_hand_.push_back(share);
  return {};
}

Result<Bytes> Shares::Wrap(const SecretKey& key, Random& random) const {
  NOMEN_ASSIGN(const SecretKey secret, Combine());
  return WrapKey(secret, Header(), key, random);
}

Result<SecretKey> Shares::Unwrap(ByteView wrapped) const {
  NOMEN_ASSIGN(const SecretKey secret, Combine());
  const std::optional<SecretKey> key = UnwrapKey(secret, Header().size(), wrapped);
  if (!key) return Error(Code::kInvalidInput, "the shares do not open the seal");
  return *key;
}

Shares::Check Shares::CheckOf(const Share& share) {
  const Digest mac = Mac(share.value, "nomen/v1/share", {share.set, ByteView(&share.number, 1)});
  Check check;
  std::copy_n(mac.begin(), check.size(), check.begin());
  ct::Declassify(std::span(check));  // It is stored in the clear.
  return check;
}

Bytes Shares::Header() const {
  Encoder out;
  out.Fixed(set_).U8(threshold_).U8(static_cast<uint8_t>(count()));
  for (const Check& check : checks_) out.Fixed(check);
  return out.ToBytes();
}

Result<SecretKey> Shares::Combine() const {
  if (!complete()) {
    return Error(Code::kInvalidInput,
                 "the seal needs " + std::to_string(threshold_) + " shares, and has " +
                     std::to_string(at_hand_.size()),
                 "give more shares");
  }
  std::vector<Point> points;
  points.reserve(threshold_);
  for (size_t i = 0; i < threshold_; ++i) points.push_back({at_hand_[i].number, at_hand_[i].value});
  return Interpolate(points);
}

}  // namespace nomen::seal

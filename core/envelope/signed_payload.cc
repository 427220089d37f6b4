#include "core/envelope/signed_payload.h"

#include <algorithm>
#include <utility>

#include "core/base/check.h"
#include "core/base/codec.h"
#include "core/envelope/payload.h"
#include "core/envelope/signer.h"
#include "core/trust/bundle_contents.h"

namespace nomen::envelope {
namespace {

class SigningSource final : public Source {
 public:
  SigningSource(const Digest512& header, const SigningKey& key, const Attribution& attribution,
                Bytes encoded, Random& random, Source& plaintext)
      : header_(header),
        key_(key),
        attribution_(attribution),
        random_(random),
        plaintext_(plaintext),
        own_(std::move(encoded)) {}

  Result<size_t> Read(MutableBytes out) override {
    NOMEN_ASSIGN(const size_t own, unread_.Read(out));
    if (own > 0 || signed_) return own;
    NOMEN_ASSIGN(const size_t count, plaintext_.Read(out));
    NOMEN_TRY(hash_.Write(out.first(count)));
    if (count > 0) return count;
    NOMEN_ASSIGN(own_, key_.key.Sign(attribution_.ForMessage(hash_.Finish(), header_), random_));
    signed_ = true;
    unread_ = BytesSource(own_);
    return unread_.Read(out);
  }

 private:
  const Digest512& header_;
  const SigningKey& key_;
  const Attribution& attribution_;
  Random& random_;
  Source& plaintext_;
  ContentHash hash_;
  Bytes own_;  // The attribution, and later the signature.
  BytesSource unread_{own_};
  bool signed_ = false;
};

class VerifyingSink final : public Sink {
 public:
  VerifyingSink(const Bundle& bundle, const Expected& expected, Sink& plaintext)
      : bundle_(bundle),
        expected_(expected),
        plaintext_(plaintext),
        signature_size_(bundle.contents().params().signatures.signature_size) {}

  Status Write(ByteView bytes) override {
    if (!attribution_.has_value()) NOMEN_TRY(TakeAttribution(bytes));
    // All but the last signature_size_ bytes so far are plaintext.
    const size_t total = tail_.size() + bytes.size();
    const size_t surplus = total - std::min(total, signature_size_);
    const size_t of_tail = std::min(surplus, tail_.size());
    NOMEN_TRY(Release(ByteView(tail_).first(of_tail)));
    NOMEN_TRY(Release(bytes.first(surplus - of_tail)));
    bytes = bytes.subspan(surplus - of_tail);
    tail_.erase(tail_.begin(), tail_.begin() + static_cast<ptrdiff_t>(of_tail));
    tail_.insert(tail_.end(), bytes.begin(), bytes.end());
    return {};
  }

  Result<Authorship> Finish(const Digest512& header) {
    constexpr const char* kHint = "do not rely on it; another recipient may have changed it";
    if (tail_.size() < signature_size_) {
      return Error(Code::kDamaged, "the message should hold a signature, but is too short", kHint);
    }
    if (!signer_.has_value()) return Authorship{.disregarded = disregarded_};
    if (!signer_->device_key().Verify(attribution_->ForMessage(hash_.Finish(), header), tail_)) {
      return Error(Code::kDamaged,
                   signer_->identity().text() +
                       " did not sign this message: the signature is of other contents or for "
                       "other recipients",
                   kHint);
    }
    return Authorship{.origin = OriginOf(bundle_, *signer_, attribution_->time)};
  }

 private:
  // Takes from the start of `bytes` until it has the whole attribution.
  Status TakeAttribution(ByteView& bytes) {
    const auto missing = [&] {
      return Attribution::SizeFor(Decoder(start_).U16()) - start_.size();
    };
    while (missing() > 0) {
      if (bytes.empty()) return {};
      const ByteView part = bytes.first(std::min(missing(), bytes.size()));
      start_.insert(start_.end(), part.begin(), part.end());
      bytes = bytes.subspan(part.size());
    }
    NOMEN_ASSIGN(attribution_, Attribution::Parse(start_));
    Result<trust::Endorsement> accepted = AcceptSigner(bundle_, *attribution_, expected_);
    if (accepted.ok()) {
      signer_ = *std::move(accepted);
    } else if (expected_.from.has_value()) {
      return accepted.error();
    } else {
      disregarded_ = accepted.error();
    }
    return {};
  }

  Status Release(ByteView bytes) {
    if (bytes.empty()) return {};
    NOMEN_TRY(hash_.Write(bytes));
    return plaintext_.Write(bytes);
  }

  const Bundle& bundle_;
  const Expected& expected_;
  Sink& plaintext_;
  const size_t signature_size_;
  Bytes start_;
  std::optional<Attribution> attribution_;  // A view of `start_`.
  std::optional<trust::Endorsement> signer_;
  std::optional<Error> disregarded_;
  ContentHash hash_;
  WipedVector<uint8_t> tail_;
};

}  // namespace

Status SealSignedPayload(const SecretKey& key, const Digest512& header, const Signer& signer,
                         Time now, Random& random, Source& plaintext, Sink& sealed) {
  const Attribution attribution{signer.key().endorsement.bytes(), now};
  NOMEN_ASSIGN(Bytes encoded, attribution.Encode());
  SigningSource source(header, signer.key(), attribution, std::move(encoded), random, plaintext);
  return SealPayload(key, source, sealed);
}

Result<Authorship> OpenSignedPayload(const SecretKey& key, const Digest512& header,
                                     const Bundle& bundle, const Expected& expected, Source& sealed,
                                     Sink& plaintext) {
  VerifyingSink sink(bundle, expected, plaintext);
  NOMEN_TRY(OpenPayload(key, sealed, sink));
  return sink.Finish(header);
}

}  // namespace nomen::envelope

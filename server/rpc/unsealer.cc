#include "server/rpc/unsealer.h"

#include <string>
#include <utility>

#include "core/base/check.h"

namespace nomen::rpc {

const seal::Seal* Unsealer::seal() const {
  const std::lock_guard lock(mutex_);
  return unsealed_ ? &*unsealed_ : nullptr;
}

Result<Unsealer::State> Unsealer::Describe() {
  const std::lock_guard lock(mutex_);
  if (!unsealed_) NOMEN_TRY(Refresh());
  NOMEN_ASSIGN(authority::StoredSeal stored, authority::SealOf(row_));
  State state{std::move(stored), unsealed_.has_value()};
  if (shares_) {
    state.threshold = shares_->threshold();
    for (const seal::Share& share : shares_->at_hand()) state.shares_given.push_back(share.number);
  }
  return state;
}

Status Unsealer::GiveKey(const SecretKey& storage_key) {
  const std::lock_guard lock(mutex_);
  if (unsealed_) return {};
  NOMEN_TRY(Refresh());
  return Open(storage_key);
}

Status Unsealer::GiveShare(const seal::Share& share) {
  const std::lock_guard lock(mutex_);
  if (unsealed_) return {};
  NOMEN_TRY(Refresh());
  if (!shares_) return Error(Code::kInvalidInput, "the authority is not under a shares seal");
  seal::Shares more = *shares_;
  NOMEN_TRY(more.Add(share));
  if (more.complete()) {
    NOMEN_ASSIGN(const SecretKey storage_key, more.Unwrap(row_.wrapped_storage_key));
    NOMEN_TRY(Open(storage_key));
  } else {
    shares_ = std::move(more);
  }
  log_.Info("took a share", {{"number", std::to_string(share.number)}});
  return {};
}

void Unsealer::ForgetShares() {
  const std::lock_guard lock(mutex_);
  if (unsealed_) return;
  shares_.reset();
  log_.Info("forgot the shares given so far");
}

// The seal may be changed while the daemon waits.
Status Unsealer::Refresh() {
  NOMEN_TRY(store_.Read([&](store::Reader& reader) -> Status {
    NOMEN_ASSIGN(store::AuthorityRow row, authority::GetAuthority(reader));
    if (row != row_) shares_.reset();
    row_ = std::move(row);
    return {};
  }));
  if (!shares_ && row_.seal_kind == static_cast<uint8_t>(seal::Kind::kShares)) {
    NOMEN_ASSIGN(shares_, seal::Shares::Of(row_.wrapped_storage_key));
  }
  return {};
}

Status Unsealer::Open(const SecretKey& storage_key) {
  NOMEN_ASSIGN(const seal::Kind kind, seal::KindFromByte(row_.seal_kind));
  NOMEN_TRY(authority::CheckStorageKey(row_, storage_key));
  unsealed_.emplace(kind, storage_key);
  shares_.reset();
  return {};
}

}  // namespace nomen::rpc

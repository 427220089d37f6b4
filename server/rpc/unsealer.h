// A daemon that has not got its storage key yet (docs/custody.md).

#ifndef NOMEN_SERVER_RPC_UNSEALER_H_
#define NOMEN_SERVER_RPC_UNSEALER_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "seal/shares.h"
#include "seal/unsealed.h"
#include "server/authority/log.h"
#include "server/authority/stored_seal.h"

namespace grpc {
class Service;
}  // namespace grpc

namespace nomen::rpc {

// Thread-safe. A call that fails changes nothing, and one to an open Unsealer does nothing.
class Unsealer {
 public:
  struct State {
    authority::StoredSeal stored;
    bool open = false;
    size_t threshold = 0;
    std::vector<uint8_t> shares_given = {};
  };

  Unsealer(store::Store& store, authority::Log& log) : store_(store), log_(log) {}

  // For Authority::Open. Null until it is open, and then valid while this lives.
  const seal::Seal* seal() const;

  // nomen.v1.CustodyService, for the Unix socket alone. This must outlive it.
  std::unique_ptr<grpc::Service> NewService();

  Result<State> Describe();
  Status GiveKey(const SecretKey& storage_key);
  Status GiveShare(const seal::Share& share);
  void ForgetShares();

 private:
  Status Refresh();
  Status Open(const SecretKey& storage_key);

  store::Store& store_;
  authority::Log& log_;

  mutable std::mutex mutex_;
  store::AuthorityRow row_;
  std::optional<seal::Shares> shares_;
  std::optional<seal::Unsealed> unsealed_;
};

}  // namespace nomen::rpc

#endif  // NOMEN_SERVER_RPC_UNSEALER_H_

// nomen.v1.CustodyService, as a sealed daemon serves it and as an open one does.

#include "server/rpc/custody_service.h"

#include <algorithm>
#include <mutex>
#include <string>

#include "core/base/check.h"
#include "nomen/v1/custody.grpc.pb.h"
#include "proto/status.h"
#include "server/authority/context.h"
#include "server/backup/backup.h"
#include "server/rpc/caller.h"
#include "server/rpc/unsealer.h"

namespace nomen::rpc {
namespace {

using BackupStream = grpc::ServerWriter<v1::TakeBackupResponse>;

void Describe(const authority::StoredSeal& stored, v1::SealState& out) {
  out.set_kind(static_cast<uint32_t>(stored.kind));
  out.set_wrapped_storage_key(std::string(AsText(stored.wrapped)));
}

class SealedService final : public v1::CustodyService::Service {
 public:
  explicit SealedService(Unsealer& unsealer) : unsealer_(unsealer) {}

  grpc::Status GetSeal(grpc::ServerContext*, const v1::GetSealRequest*,
                       v1::GetSealResponse* response) override {
    return ToGrpcStatus(Report(*response->mutable_state()));
  }

  grpc::Status Unseal(grpc::ServerContext*, const v1::UnsealRequest* request,
                      v1::UnsealResponse* response) override {
    const Status taken = Take(*request);
    return ToGrpcStatus(taken.ok() ? Report(*response->mutable_state()) : taken);
  }

  grpc::Status TakeBackup(grpc::ServerContext*, const v1::TakeBackupRequest*,
                          BackupStream*) override {
    return ToGrpcStatus(Error(Code::kUnavailable, "the authority is sealed",
                              "run `nomend unseal`, or back up with --offline"));
  }

 private:
  Status Take(const v1::UnsealRequest& request) {
    if (request.has_share()) {
      NOMEN_ASSIGN(const auto found, seal::FindShares(AsBytes(request.share()), "the request"));
      if (found.size() == 1) return unsealer_.GiveShare(found.front().share);
    } else if (request.storage_key().size() == SecretKey::kSize) {
      return unsealer_.GiveKey(SecretKey(AsBytes(request.storage_key()).first<SecretKey::kSize>()));
    } else if (request.reset()) {
      unsealer_.ForgetShares();
      return {};
    }
    return Error(Code::kInvalidInput, "expected a storage key of 32 bytes, one share, or a reset");
  }

  Status Report(v1::SealState& out) {
    NOMEN_ASSIGN(const Unsealer::State state, unsealer_.Describe());
    Describe(state.stored, out);
    out.set_sealed(!state.open);
    out.set_starting(state.open);
    out.set_threshold(static_cast<uint32_t>(state.threshold));
    for (const uint8_t number : state.shares_given) out.add_shares_given(number);
    return {};
  }

  Unsealer& unsealer_;
};

class StreamSink final : public Sink {
 public:
  explicit StreamSink(BackupStream& stream) : stream_(stream) {}

  Status Write(ByteView bytes) override {
    constexpr size_t kChunkSize = 65536;
    while (!bytes.empty()) {
      const ByteView chunk = bytes.first(std::min(bytes.size(), kChunkSize));
      message_.set_chunk(chunk.data(), chunk.size());
      if (!stream_.Write(message_)) return Error(Code::kFailed, "the caller has gone");
      bytes = bytes.subspan(chunk.size());
    }
    return {};
  }

 private:
  BackupStream& stream_;
  v1::TakeBackupResponse message_;
};

class OpenService final : public v1::CustodyService::Service {
 public:
  explicit OpenService(authority::Context& context) : context_(context) {}

  grpc::Status GetSeal(grpc::ServerContext*, const v1::GetSealRequest*,
                       v1::GetSealResponse* response) override {
    return ToGrpcStatus(Report(*response->mutable_state()));
  }

  grpc::Status Unseal(grpc::ServerContext*, const v1::UnsealRequest*,
                      v1::UnsealResponse* response) override {
    return ToGrpcStatus(Report(*response->mutable_state()));
  }

  grpc::Status TakeBackup(grpc::ServerContext* call, const v1::TakeBackupRequest*,
                          BackupStream* stream) override {
    const std::unique_lock alone(backing_up_, std::try_to_lock);
    if (!alone) {
      return ToGrpcStatus(
          Error(Code::kOverloaded, "another backup is being taken", "wait until it has ended"));
    }
    const authority::Actor by{CallerName(*call)};
    StreamSink sink(*stream);
    const Status written = backup::WriteBackup(context_.store(), context_.vault(), {.by = by},
                                               context_.Now(), context_.random(), sink);
    if (written.ok()) {
      context_.log().Info("backed up", {{"by", by.name}});
    } else {
      context_.log().Warn("a backup failed",
                          {{"by", by.name}, {"reason", written.error().message}});
    }
    return ToGrpcStatus(written);
  }

 private:
  Status Report(v1::SealState& out) {
    NOMEN_ASSIGN(const authority::StoredSeal stored, authority::ReadSeal(context_.store()));
    Describe(stored, out);
    return {};
  }

  authority::Context& context_;
  std::mutex backing_up_;
};

}  // namespace

std::unique_ptr<grpc::Service> Unsealer::NewService() {
  return std::make_unique<SealedService>(*this);
}

std::unique_ptr<grpc::Service> NewCustodyService(authority::Authority& authority) {
  return std::make_unique<OpenService>(authority.context());
}

}  // namespace nomen::rpc

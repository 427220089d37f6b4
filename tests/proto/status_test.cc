#include "proto/status.h"

#include <gmock/gmock.h>
#include <grpcpp/grpcpp.h>

#include <memory>
#include <string>

#include "nomen/v1/admin.grpc.pb.h"
#include "tests/support/files.h"
#include "tests/support/results.h"

namespace nomen {
namespace {

using testing::EndsWith;
using testing::StartsWith;

// The error that a client gets from a real call that fails with `sent`.
Error AcrossACall(const grpc::Status& sent) {
  struct Failing final : v1::AdminService::Service {
    grpc::Status GetStatus(grpc::ServerContext*, const v1::GetStatusRequest*,
                           v1::GetStatusResponse*) override {
      return status;
    }
    grpc::Status status;
  } service;
  service.status = sent;

  const test::ScratchDirectory folder;
  const std::string address = "unix:" + (folder / "socket").string();
  const std::unique_ptr<grpc::Server> server =
      grpc::ServerBuilder()
          .AddListeningPort(address, grpc::InsecureServerCredentials())
          .RegisterService(&service)
          .BuildAndStart();
  grpc::ClientContext context;
  v1::GetStatusResponse response;
  return FromGrpcStatus(
      v1::AdminService::NewStub(grpc::CreateChannel(address, grpc::InsecureChannelCredentials()))
          ->GetStatus(&context, {}, &response));
}

TEST(GrpcStatus, FollowsTheTableOfRefusalsBothWays) {
  const std::pair<Code, grpc::StatusCode> table[] = {
      {Code::kInvalidInput, grpc::INVALID_ARGUMENT},
      {Code::kUnauthenticated, grpc::UNAUTHENTICATED},
      {Code::kRefused, grpc::PERMISSION_DENIED},
      {Code::kTooEarly, grpc::OUT_OF_RANGE},
      {Code::kUnavailable, grpc::UNAVAILABLE},
      {Code::kOverloaded, grpc::RESOURCE_EXHAUSTED},
      {Code::kFailed, grpc::INTERNAL},
  };
  for (const auto& [code, status] : table) {
    EXPECT_EQ(ToGrpcStatus(Error(code, "no")).error_code(), status);
    EXPECT_EQ(FromGrpcStatus({status, "no"}).code, code);
  }
}

TEST(GrpcStatus, AnErrorNeverBecomesSuccess) {
  EXPECT_TRUE(ToGrpcStatus(Status()).ok());
  EXPECT_EQ(ToGrpcStatus(Status(Error(Code::kOk, "no"))).error_code(), grpc::INTERNAL);
  EXPECT_EQ(ToGrpcStatus(Error(Code::kDamaged, "no")).error_code(), grpc::INVALID_ARGUMENT);
  EXPECT_EQ(ToGrpcStatus(Error(Code::kNoKey, "no")).error_code(), grpc::PERMISSION_DENIED);
}

TEST(GrpcStatus, ReadsFailuresThatGrpcMakesItself) {
  EXPECT_EQ(FromGrpcStatus({grpc::DEADLINE_EXCEEDED, "late"}).code, Code::kUnavailable);
  EXPECT_EQ(FromGrpcStatus(grpc::Status::CANCELLED).code, Code::kUnavailable);
  const Error silent = FromGrpcStatus({grpc::UNIMPLEMENTED, ""});
  EXPECT_EQ(silent.code, Code::kFailed);
  EXPECT_EQ(silent.message, "the call failed with gRPC status 12");
}

TEST(GrpcStatus, MessageAndHintCrossACall) {
  const Error error = AcrossACall(ToGrpcStatus(Error(Code::kTooEarly, "no key for zoë", "wait")));
  EXPECT_EQ(error.code, Code::kTooEarly);
  EXPECT_EQ(error.message, "no key for zoë");
  EXPECT_EQ(error.hint, "wait");
}

TEST(GrpcStatus, TheLongestTextsStillFitTheTrailers) {
  std::string text;
  for (int i = 0; i < 5000; ++i) text += "é";
  const Error error = AcrossACall(ToGrpcStatus(Error(Code::kRefused, text, text)));
  EXPECT_EQ(error.code, Code::kRefused);
  EXPECT_EQ(error.message, text.substr(0, 1020) + "...");
  EXPECT_EQ(error.hint, error.message);
}

TEST(GrpcStatus, InvalidUtf8DoesNotCostTheHint) {
  const Error error = AcrossACall(ToGrpcStatus(Error(Code::kRefused, "a\xff", "b\xff")));
  EXPECT_EQ(error.message, "a\\xff");
  EXPECT_EQ(error.hint, "b\\xff");
}

TEST(GrpcStatus, TextFromAPeerIsShortAndPrintable) {
  // A google.rpc.Status, written out, whose one detail is a Hint of an escape and a newline.
  const std::string details =
      "\x1a\x29\x0a\x21type.googleapis.com/nomen.v1.Hint\x12\x04\x0a\x02\x1b\n";
  const Error error = FromGrpcStatus({grpc::INTERNAL, std::string(100000, '\n'), details});
  EXPECT_EQ(error.message.size(), 1024);
  EXPECT_THAT(error.message, StartsWith("\\x0a\\x0a"));
  EXPECT_THAT(error.message, EndsWith("..."));
  EXPECT_EQ(error.hint, "\\x1b\\x0a");
  EXPECT_EQ(FromGrpcStatus({grpc::INTERNAL, "no", "\xff not protobuf"}).hint, "");
}

}  // namespace
}  // namespace nomen

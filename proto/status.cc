#include "proto/status.h"

#include <grpcpp/support/status.h>

#include <string>
#include <string_view>

#include "core/base/check.h"
#include "core/base/printable.h"
#include "nomen/v1/error.pb.h"

namespace nomen {
namespace {

// gRPC drops trailers over 8 KiB. At worst it triples the message by escaping it, and the details
// hold both texts again in base64: under 6 times this in all.
constexpr size_t kMaxTextSize = 1024;

// Where two rows share a status, the first says what it means on arrival.
constexpr struct {
  Code code;
  grpc::StatusCode status;
} kCodes[] = {
    {Code::kInvalidInput, grpc::INVALID_ARGUMENT}, {Code::kUnauthenticated, grpc::UNAUTHENTICATED},
    {Code::kRefused, grpc::PERMISSION_DENIED},     {Code::kTooEarly, grpc::OUT_OF_RANGE},
    {Code::kUnavailable, grpc::UNAVAILABLE},       {Code::kOverloaded, grpc::RESOURCE_EXHAUSTED},
    {Code::kDamaged, grpc::INVALID_ARGUMENT},      {Code::kNoKey, grpc::PERMISSION_DENIED},
    {Code::kUnavailable, grpc::DEADLINE_EXCEEDED}, {Code::kUnavailable, grpc::CANCELLED},
};

grpc::StatusCode StatusOf(Code code) {
  for (const auto& row : kCodes) {
    if (row.code == code) return row.status;
  }
  return grpc::INTERNAL;
}

Code CodeOf(grpc::StatusCode status) {
  for (const auto& row : kCodes) {
    if (row.status == status) return row.code;
  }
  return Code::kFailed;
}

// Printable text, and so valid UTF-8, of at most kMaxTextSize bytes.
std::string Bounded(std::string_view text) {
  constexpr std::string_view kEllipsis = "...";
  std::string shown = Printable(text.substr(0, kMaxTextSize + 1));
  if (shown.size() <= kMaxTextSize) return shown;
  size_t size = kMaxTextSize - kEllipsis.size();
  while ((static_cast<uint8_t>(shown[size]) & 0xc0) == 0x80) --size;  // Inside a character.
  shown.resize(size);
  return shown.append(kEllipsis);
}

std::string HintOf(const grpc::Status& status) {
  v1::ErrorDetails details;
  if (!details.ParseFromString(status.error_details())) return {};
  for (const auto& detail : details.details()) {
    if (v1::Hint hint; detail.UnpackTo(&hint)) return Bounded(hint.text());
  }
  return {};
}

}  // namespace

grpc::Status ToGrpcStatus(const Error& error) {
  const grpc::StatusCode status = StatusOf(error.code);
  const std::string message = Bounded(error.message);
  if (error.hint.empty()) return {status, message};
  v1::Hint hint;
  hint.set_text(Bounded(error.hint));
  v1::ErrorDetails details;
  details.set_code(status);
  details.set_message(message);
  details.add_details()->PackFrom(hint);
  return {status, message, details.SerializeAsString()};
}

grpc::Status ToGrpcStatus(const Status& status) {
  return status.ok() ? grpc::Status::OK : ToGrpcStatus(status.error());
}

Error FromGrpcStatus(const grpc::Status& status) {
  NOMEN_CHECK(!status.ok());
  std::string message = Bounded(status.error_message());
  if (message.empty()) {
    message = "the call failed with gRPC status " + std::to_string(status.error_code());
  }
  return {CodeOf(status.error_code()), message, HintOf(status)};
}

}  // namespace nomen

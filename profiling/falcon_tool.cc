// nomen-falcon: our side of profiling/falcon-interop. All fields are in hexadecimal.
//
//   sign 512|1024     makes a key, and turns each line MESSAGE into KEY,MESSAGE,SIGNATURE
//   verify 512|1024   turns each line KEY,MESSAGE,SIGNATURE into "valid" or "refused"

#include <iostream>
#include <sstream>
#include <string>
#include <vector>

#include "core/base/check.h"
#include "core/base/hex.h"
#include "core/keygen/keygen.h"
#include "os/program.h"

namespace nomen::profiling {
namespace {

Result<Bytes> NextField(std::istream& line) {
  std::string field;
  std::getline(line, field, ',');
  std::optional<Bytes> bytes = FromHex(field);
  if (!bytes.has_value()) return Error(Code::kInvalidInput, "a field is not hexadecimal");
  return *std::move(bytes);
}

Status Sign(const falcon::Params& params) {
  NOMEN_ASSIGN(const falcon::PrivateKey key, GenerateSigningKey(params, SystemRandom()));
  for (std::string line; std::getline(std::cin, line);) {
    std::istringstream fields(line);
    NOMEN_ASSIGN(const Bytes message, NextField(fields));
    NOMEN_ASSIGN(const Bytes signature, key.Sign(message, SystemRandom()));
    std::cout << ToHex(key.public_key().bytes()) << ',' << line << ',' << ToHex(signature) << '\n';
  }
  return {};
}

Status Verify(const falcon::Params& params) {
  for (std::string line; std::getline(std::cin, line);) {
    std::istringstream fields(line);
    NOMEN_ASSIGN(const Bytes key_bytes, NextField(fields));
    NOMEN_ASSIGN(const Bytes message, NextField(fields));
    NOMEN_ASSIGN(const Bytes signature, NextField(fields));
    const Result<falcon::PublicKey> key = falcon::PublicKey::Parse(params, key_bytes);
    std::cout << (key.ok() && key->Verify(message, signature) ? "valid\n" : "refused\n");
  }
  return {};
}

Status Main(const std::vector<std::string>& arguments) {
  for (const falcon::Params* params : {&falcon::kFalcon512, &falcon::kFalcon1024}) {
    if (arguments.size() != 2 || arguments[1] != std::to_string(params->n())) continue;
    if (arguments[0] == "sign") return Sign(*params);
    if (arguments[0] == "verify") return Verify(*params);
  }
  return Error(Code::kInvalidInput, "usage: nomen-falcon sign|verify 512|1024");
}

}  // namespace
}  // namespace nomen::profiling

int main(int argc, char** argv) {
  const nomen::Status status = nomen::profiling::Main({argv + 1, argv + argc});
  return status.ok() ? 0 : nomen::os::Report("nomen-falcon", status.error());
}

// The command line, as it was typed.

#ifndef NOMEN_CLIENT_CLI_OPTIONS_H_
#define NOMEN_CLIENT_CLI_OPTIONS_H_

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "nomen/client.h"
#include "nomen/result.h"

namespace nomen::cli {

enum class Action { kHelp, kVersion, kTrust, kEnroll, kFetch, kEncrypt, kDecrypt, kStatus };

// A string is empty only if its flag was not given.
struct Options {
  Action action = Action::kHelp;
  std::string help;  // To print, for kHelp.

  std::string home;
  std::string authority;
  std::string as;
  bool json = false;
  Timeout timeout = kDefaultTimeout;

  std::vector<std::string> sources;  // trust
  std::string fingerprint;
  std::vector<std::string> invite;   // enroll; in pieces, if the shell split it
  std::vector<std::string> periods;  // fetch
  std::string name;
  std::string input = "-";  // encrypt and decrypt
  std::string output = "-";
  std::vector<std::string> recipients;  // encrypt
  std::vector<std::string> allowed_domains;
  std::optional<uint32_t> generation;
  bool offline = false;  // decrypt
};

// Fails with kInvalidInput.
Result<Options> ParseOptions(int argc, const char* const* argv);

}  // namespace nomen::cli

#endif  // NOMEN_CLIENT_CLI_OPTIONS_H_

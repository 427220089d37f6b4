// How every report of `nomen` is written as JSON.

#ifndef NOMEN_CLIENT_CLI_JSON_H_
#define NOMEN_CLIENT_CLI_JSON_H_

#include <nlohmann/json.hpp>
#include <string>

namespace nomen::cli {

using Json = nlohmann::ordered_json;

inline std::string Dump(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace nomen::cli

#endif  // NOMEN_CLIENT_CLI_JSON_H_

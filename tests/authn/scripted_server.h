// Runs scripted_server.py, which says how its files script the answers.

#ifndef NOMEN_TESTS_AUTHN_SCRIPTED_SERVER_H_
#define NOMEN_TESTS_AUTHN_SCRIPTED_SERVER_H_

#include <cstddef>
#include <filesystem>
#include <stdexcept>
#include <string>

#include "tests/support/files.h"
#include "tests/support/process.h"

namespace nomen::test {

class ScriptedServer {
 public:
  ScriptedServer()
      : process_(
            {.arguments = {NOMEN_PYTHON, "-B", "-m", "tests.authn.scripted_server", folder_.path()},
             .directory = SourcePath(".")}) {
    if (!process_.AwaitError("serving")) throw std::runtime_error(process_.err());
    url_ = Contents(folder_ / "url");
    Save(folder_ / "requests", "");
  }

  const std::string& url() const { return url_; }
  os::Path ca_file() const { return folder_ / "ca.pem"; }

  void Answer(const std::string& name, const std::string& body, const std::string& head = "200") {
    Save(folder_ / name, head + "\n" + body);
  }
  void Hold(const std::string& name) { Save(folder_ / (name + ".hold"), ""); }
  void Release(const std::string& name) { std::filesystem::remove(folder_ / (name + ".hold")); }

  // How often `text` comes in the lines "METHOD PATH BODY" of its requests.
  size_t Count(const std::string& text) const {
    const std::string log = Contents(folder_ / "requests");
    size_t count = 0;
    for (size_t at = log.find(text); at != std::string::npos; at = log.find(text, at + 1)) ++count;
    return count;
  }

 private:
  ScratchDirectory folder_;
  Process process_;
  std::string url_;
};

}  // namespace nomen::test

#endif  // NOMEN_TESTS_AUTHN_SCRIPTED_SERVER_H_

// The names in the values of -r, and in the lists that -R names.

#ifndef NOMEN_CLIENT_CLI_RECIPIENTS_H_
#define NOMEN_CLIENT_CLI_RECIPIENTS_H_

#include <map>
#include <string>
#include <vector>

#include "command_line/command.h"
#include "nomen/encrypt.h"
#include "nomen/identity.h"
#include "nomen/result.h"

namespace nomen::cli {

class Recipients {
 public:
  // Prints a notice for each -r whose canonical spelling is not what was typed, and for each list
  // of which a column was taken.
  static Result<Recipients> Read(const command_line::Arguments& arguments);

  // At least one, each once, in the order given.
  const std::vector<Identity>& names() const { return names_; }

  // As Encrypt does, but it names the line of a list.
  Status CheckDomains(const Bundle& bundle, const EncryptOptions& options) const;

 private:
  Status AddList(const std::string& path, const command_line::Arguments& arguments);
  void Add(const Identity& name, std::string place);

  std::vector<Identity> names_;
  std::map<Identity, std::string> places_;  // Empty for -r.
};

}  // namespace nomen::cli

#endif  // NOMEN_CLIENT_CLI_RECIPIENTS_H_

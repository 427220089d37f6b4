// The names in the values of -r.

#ifndef NOMEN_CLIENT_CLI_RECIPIENTS_H_
#define NOMEN_CLIENT_CLI_RECIPIENTS_H_

#include <span>
#include <string>
#include <vector>

#include "nomen/identity.h"
#include "nomen/result.h"

namespace nomen::cli {

// Prints a notice for each whose canonical spelling is not what was typed.
Result<std::vector<Identity>> ParseRecipients(std::span<const std::string> values);

}  // namespace nomen::cli

#endif  // NOMEN_CLIENT_CLI_RECIPIENTS_H_

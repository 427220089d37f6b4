// Words for the person who runs the command. Results go to standard output, and all else to
// standard error.

#ifndef NOMEN_CLIENT_CLI_CONSOLE_H_
#define NOMEN_CLIENT_CLI_CONSOLE_H_

#include <string_view>

#include "nomen/result.h"

namespace nomen::cli {

Status PrintResult(std::string_view text);

// These print one line, and one more for a hint. An invite that was typed in the wrong place is
// left out of it.
void PrintNotice(std::string_view text, std::string_view hint = {});
void PrintWarning(std::string_view text, std::string_view hint = {});
int PrintError(const Error& error);  // Gives the exit status.

}  // namespace nomen::cli

#endif  // NOMEN_CLIENT_CLI_CONSOLE_H_

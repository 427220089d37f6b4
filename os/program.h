// What the programs share: how they report, how they exit, and where their state lives.

#ifndef NOMEN_OS_PROGRAM_H_
#define NOMEN_OS_PROGRAM_H_

#include <string>
#include <string_view>

#include "nomen/result.h"
#include "os/file.h"

namespace nomen::os {

// Call it first. A standard descriptor that was closed would go to the next file opened, and take
// what is meant for the user. Each is filled the wrong way round, so that using it still fails.
void FillStandardDescriptors();

// The start of a program that uses a keyring: the above, no core dumps, and a write past the limit
// on file size fails as on a full disk.
void PrepareClientProcess();

// The exit status that docs/commands.md gives for this code.
int ExitStatusOf(Code code);

// Prints "<program>: <message>" and any hint on standard error, and returns the exit status.
int Report(std::string_view program, const Error& error);

// Such as "nomen 0.1.0 (simd: avx2)".
Result<std::string> VersionLine(std::string_view program);

struct StateLocation {
  const char* flag;          // Such as "--home", for the error.
  const char* variable;      // Such as "NOMEN_HOME".
  const char* xdg_variable;  // Such as "XDG_DATA_HOME".
  const char* xdg_default;   // Such as ".local/share", under $HOME.
  const char* folder;        // Such as "nomen".
};

// `chosen` if it is not empty, else the variable's value, else the folder in the XDG directory.
Result<Path> FindStateDirectory(const Path& chosen, const StateLocation& location);

}  // namespace nomen::os

#endif  // NOMEN_OS_PROGRAM_H_

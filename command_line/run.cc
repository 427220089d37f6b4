// The one file that knows CLI11.

#include <unistd.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <cctype>

#include "command_line/command.h"
#include "command_line/documents.h"
#include "core/base/check.h"
#include "os/program.h"

namespace nomen::command_line {
namespace {

Status Print(std::string_view text) {
  return os::WriteFully(STDOUT_FILENO, "standard output", AsBytes(text));
}

std::string Footer(std::string_view details, const std::vector<std::string_view>& examples) {
  std::string text = details.empty() ? "" : std::string(details).append("\n\n");
  text += "Examples:";
  for (const std::string_view example : examples) text.append("\n  ").append(example);
  return text;
}

std::string ExitStatuses() {
  std::string text = "\n\nExit status:";
  for (size_t status = 0; status < kExitStatuses.size(); ++status) {
    text.append("\n  ").append(std::to_string(status)).append("  ").append(kExitStatuses[status]);
  }
  return text;
}

void Declare(const Flag& flag, CLI::App& app, std::vector<std::string>& values) {
  const std::string names(flag.names);
  const std::string help(flag.help);
  if (!flag.takes_value()) {
    app.add_flag_callback(
           names, [&values] { values.assign(1, ""); }, help)
        ->disable_flag_override();
    return;
  }
  // Not CLI11's own reading into a vector, to which "[]" and "{}" mean no values.
  CLI::Option* option = app.add_option(
      names,
      [&values](const CLI::results_t& typed) {
        values.insert(values.end(), typed.begin(), typed.end());
        return true;
      },
      help);
  option->type_name(std::string(flag.value))->required(flag.is_required());
  option->check([](const std::string& value) {
    return std::string(value.empty() ? "the value is empty" : "");
  });
  // A flag takes one value each time, so that a file name may follow it.
  if (flag.repeats()) option->expected(1, -1)->allow_extra_args(flag.is_positional());
}

Status Complete(const Program& program, const std::string& shell) {
  if (shell == "bash") return Print(BashCompletion(program));
  if (shell == "zsh") return Print(ZshCompletion(program));
  if (shell == "fish") return Print(FishCompletion(program));
  return Error(Code::kInvalidInput, "there is no completion for " + shell,
               "choose bash, zsh or fish");
}

class Parser {
 public:
  explicit Parser(const Program& program)
      : program_(program), app_(std::string(program.summary), std::string(program.name)) {
    app_.require_subcommand(0, 1);
    app_.add_flag("--version")->description("Print the version and the SIMD target in use");
    for (const Flag& flag : program.leading_flags) Declare(flag, app_, leading_[flag.name()]);
    for (const Command& command : program.commands) {
      CLI::App& app = *app_.add_subcommand(std::string(command.name), std::string(command.summary));
      // Only now: declaring every command's flags would slow every start.
      app.preparse_callback([this, &app, &command](size_t) { Choose(command, app); });
    }
    app_.footer(Footer(program.details, program.examples) + ExitStatuses());
  }

  Status Run(int argc, const char* const* argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::CallForHelp&) {
      return Print(app_.help());
    } catch (const CLI::ArgumentMismatch& error) {
      const std::string what = error.what();
      const size_t repeated = what.find(": At Most 1 ");
      return repeated == std::string::npos ? Misuse(what) : Repeated(what.substr(0, repeated));
    } catch (const CLI::ParseError& error) {
      return Misuse(error.what());
    }
    // For every command, this refuses a NOMEN_SIMD that cannot be obeyed.
    NOMEN_ASSIGN(const std::string version, os::VersionLine(program_.name));
    if (app_.count("--version") > 0) return Print(version + "\n");
    if (chosen_ == nullptr) return Misuse("a command is needed");
    NOMEN_TRY(TakeLeadingFlags());
    Status status = chosen_->run(Arguments(std::move(values_)));
    // A complaint about a flag that has no next step of its own.
    const bool bare = status.code() == Code::kInvalidInput && status.error().hint.empty();
    if (bare && status.error().message.starts_with("--")) return Misuse(status.error().message);
    return status;
  }

 private:
  void Choose(const Command& command, CLI::App& app) {
    chosen_ = &command;
    for (const Flag& flag : command.flags) Declare(flag, app, values_[flag.name()]);
    app.footer(Footer(command.details, command.examples));
  }

  Status TakeLeadingFlags() {
    for (const Flag& flag : program_.leading_flags) {
      const std::vector<std::string>& typed = leading_[flag.name()];
      const auto [place, undeclared] = values_.try_emplace(flag.name());
      if (typed.empty()) continue;
      const std::string name(flag.name());
      if (undeclared) return Misuse(std::string(chosen_->name) + " does not take " + name);
      if (flag.takes_value() && !place->second.empty()) return Repeated(name);
      place->second = typed;
    }
    return {};
  }

  Error Repeated(const std::string& name) const {
    return Misuse(name + " is given more than once");
  }

  Error Misuse(std::string what) const {
    if (what.size() > 1 && std::islower(static_cast<unsigned char>(what[1])) != 0) {
      what[0] = static_cast<char>(std::tolower(static_cast<unsigned char>(what[0])));
    }
    std::string hint = "run `" + std::string(program_.name);
    if (chosen_ != nullptr) hint.append(" ").append(chosen_->name);
    return {Code::kInvalidInput, std::move(what), hint + " --help`"};
  }

  const Program& program_;
  CLI::App app_;
  const Command* chosen_ = nullptr;
  Arguments::Values leading_;
  Arguments::Values values_;
};

}  // namespace

Status Run(Program program, int argc, const char* const* argv) {
  const std::string name(program.name);
  const std::string bash = "source <(" + name + " completion bash)";
  const std::string fish = name + " completion fish | source";
  const std::string man = name + " man | man -l -";
  program.commands.push_back(
      {.name = "completion",
       .summary = "Print a script that completes commands and flags in a shell",
       .details = "",
       .flags = {{"SHELL", "bash|zsh|fish", "The shell", Times::kOnce}},
       .examples = {bash, fish},
       .run = [&](const Arguments& arguments) {
         return Complete(program, arguments.Get("SHELL"));
       }});
  program.commands.push_back({.name = "man",
                              .summary = "Print the manual page, in roff",
                              .details = "",
                              .flags = {},
                              .examples = {man},
                              .run = [&](const Arguments&) { return Print(ManualPage(program)); }});
  return Parser(program).Run(argc, argv);
}

}  // namespace nomen::command_line

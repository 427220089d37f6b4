// nomend: the command line.

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <csignal>

#include "core/base/check.h"
#include "nomen/version.h"
#include "os/program.h"
#include "server/cli/commands.h"

namespace nomen::daemon_cli {
namespace {

constexpr const char* kProgram = "nomend";

constexpr os::StateLocation kLocation = {.flag = "--dir",
                                         .variable = "NOMEND_DIR",
                                         .xdg_variable = "XDG_STATE_HOME",
                                         .xdg_default = ".local/state",
                                         .folder = "nomend"};

constexpr const char* kExamples = R"(From nothing to a first invite:
  nomend init --address keys.example.com:7443
  nomend serve &
  nomend bundle > example.bundle
  nomend invite bob@example.com)";

// Every command may hold a secret, if only an invite.
Status Harden() {
  const rlimit no_core{0, 0};
  // Not being dumpable also keeps the user's other processes from reading our memory.
  if (setrlimit(RLIMIT_CORE, &no_core) != 0 || prctl(PR_SET_DUMPABLE, 0) != 0) {
    return os::SystemError("disable", "core dumps");
  }
  umask(0077);
  // A closed pipe or a file at its size limit is then an error to handle, and not the end.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  return {};
}

class CommandLine {
 public:
  CommandLine() {
    app_.add_flag("--version", version_, "Print the version and the SIMD target");
    AddDirectory(app_);
    app_.require_subcommand(0, 1);
    app_.footer(kExamples);

    CLI::App& init = Add("init", "Make a new authority, and print its fingerprint",
                         [this](const auto& at) { return Init(at, init_, format()); });
    init.add_option("--params", init_.parameter_set, "ntru-2048 (default) or ntru-1024")
        ->type_name("SET");
    init.add_option("--period", init_.period_length,
                    "How long one key lasts: day, week (default), month or forever")
        ->type_name("LENGTH");
    init.add_option("--address", init_.addresses, "What clients dial (default localhost:7443)")
        ->type_name("HOST:PORT");
    init.add_option("--domain", init_.domains, "Serve only addresses in these domains")
        ->type_name("DOMAIN");
    init.add_option("--seal", init_.seal, "What protects the secrets at rest: key-file")
        ->type_name("KIND");
    AddJson(init);

    Add("serve", "Run the authority until SIGTERM or SIGINT",
        [this](const auto& at) { return Serve(at, listen_); })
        .add_option("--listen", listen_, "Where to listen (default: the address's port)")
        ->type_name("HOST:PORT");

    AddJson(Add("status", "Describe the daemon; exits 0 only if it is ready to issue keys",
                [this](const auto& at) { return ShowStatus(at, format()); }));
    AddJson(Add("bundle", "Print the public bundle, which is all that a sender needs",
                [this](const auto& at) { return ShowBundle(at, format()); }));

    CLI::App& invite = Add("invite", "Print a secret string that enrols one device",
                           [this](const auto& at) { return Invite(at, invite_, format()); });
    invite.add_option("IDENTITY", invite_.identity, "Whose device it is")
        ->type_name("")
        ->required();
    invite.add_option("--ttl", invite_.ttl, "How long it can be used (default 72h)")
        ->type_name("TIME");
    invite
        .add_option("--prefetch", invite_.prefetch,
                    "Let the identity fetch keys this many periods ahead")
        ->type_name("N");
    AddJson(invite);

    Add("profile", "Print a CPU profile of the daemon, for pprof",
        [this](const auto& at) { return Profile(at, profile_duration_); })
        .add_option("--duration", profile_duration_, "How long to sample (default 30s, at most 5m)")
        ->type_name("TIME");
  }

  Status Run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::CallForHelp&) {
      return PrintResult(Format::kText, app_.help(), {});
    } catch (const CLI::ParseError& error) {
      return Usage(error.what());
    }
    if (version_) {
      NOMEN_ASSIGN(const std::string line, os::VersionLine(kProgram));
      return PrintResult(Format::kText, line + "\n", {});
    }
    if (!chosen_) return Usage("name a command: init, serve, status, bundle, invite or profile");
    // As from an unset shell variable. The default would be some other authority.
    if (directory_ && directory_->empty()) return Usage("--dir is empty");
    NOMEN_TRY(SimdTarget());
    NOMEN_ASSIGN(os::Path path, os::FindStateDirectory(directory_.value_or(""), kLocation));
    return chosen_(StateDirectory(std::move(path)));
  }

 private:
  using Action = std::function<Status(const StateDirectory&)>;

  static Error Usage(std::string what) {
    return {Code::kInvalidInput, std::move(what), "see `nomend --help`"};
  }

  CLI::App& Add(const char* name, const char* summary, const Action& action) {
    CLI::App& command = *app_.add_subcommand(name, summary);
    command.callback([this, action] { chosen_ = action; });
    AddDirectory(command);
    return command;
  }

  void AddDirectory(CLI::App& command) {
    command
        .add_option_function<std::string>(
            "--dir", [this](const std::string& typed) { directory_ = typed; },
            "The state directory (default $NOMEND_DIR, else ~/.local/state/nomend)")
        ->type_name("DIR");
  }

  void AddJson(CLI::App& command) { command.add_flag("--json", json_, "Print the result as JSON"); }
  Format format() const { return json_ ? Format::kJson : Format::kText; }

  CLI::App app_{"The Nomen key authority. It can read every message encrypted under it.", kProgram};
  Action chosen_;
  bool version_ = false;
  bool json_ = false;
  std::optional<std::string> directory_;
  InitArguments init_;
  std::optional<std::string> listen_;
  InviteArguments invite_;
  std::string profile_duration_ = "30s";
};

Status Main(int argc, char** argv) {
  os::FillStandardDescriptors();
  NOMEN_TRY(Harden());
  return CommandLine().Run(argc, argv);
}

}  // namespace
}  // namespace nomen::daemon_cli

int main(int argc, char** argv) {
  const nomen::Status status = nomen::daemon_cli::Main(argc, argv);
  return status.ok() ? 0 : nomen::os::Report(nomen::daemon_cli::kProgram, status.error());
}

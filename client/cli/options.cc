#include "client/cli/options.h"

#include <CLI/CLI.hpp>
#include <cctype>
#include <charconv>

namespace nomen::cli {
namespace {

constexpr const char* kFooter = R"(Examples:
  nomen trust example.bundle
  nomen encrypt -r bob@example.com -o plan.nomen plan.pdf
  nomen enroll nomen1...
  nomen decrypt -o plan.pdf plan.nomen

Exit status:
  0 done   1 failed   2 wrong usage or input   3 damaged   4 no key   5 authority unavailable

Run `nomen COMMAND --help` for a command's flags.)";

// An empty value is what an unset shell variable leaves, and must not pass for the default.
CLI::Option* NotEmpty(CLI::Option* option, const char* value_name) {
  return option->type_name(value_name)->check([](const std::string& value) {
    return std::string(value.empty() ? "the value is empty" : "");
  });
}

// Takes one value each time, so that a file name may follow it.
CLI::Option* Repeatable(CLI::Option* option, const char* value_name) {
  return NotEmpty(option, value_name)->allow_extra_args(false);
}

// Decimal only: CLI11 would read 010 as eight.
uint32_t PositiveNumber(const char* flag, const std::string& text) {
  uint32_t number = 0;
  const char* end = text.data() + text.size();
  if (std::from_chars(text.data(), end, number).ptr != end || number == 0) {
    throw CLI::ValidationError(flag, "expected a whole number from 1 up, not '" + text + "'");
  }
  return number;
}

class Parser {
 public:
  Parser() {
    app_.require_subcommand(0, 1);
    app_.add_flag("--version", version_, "Print the version and the SIMD target in use");
    AddHome(app_);
    AddAuthority(app_);
    AddAs(app_);
    AddJson(app_);
    AddTrust();
    AddEnroll();
    AddFetch();
    AddEncrypt();
    AddDecrypt();
    AddStatus();
    app_.footer(kFooter);
  }

  Result<Options> Parse(int argc, const char* const* argv) && {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::CallForHelp&) {
      options_.action = Action::kHelp;
      options_.help = app_.help();
      return std::move(options_);
    } catch (const CLI::ArgumentMismatch& error) {
      const std::string what = error.what();
      const size_t repeated = what.find(": At Most 1 ");
      return Misuse(repeated == std::string::npos
                        ? what
                        : what.substr(0, repeated) + " is given more than once");
    } catch (const CLI::ParseError& error) {
      return Misuse(error.what());
    }
    if (version_) {
      options_.action = Action::kVersion;
      return std::move(options_);
    }
    if (app_.get_subcommands().empty()) return Misuse("a command is needed");
    // These may stand before the command too, but only before one that takes them.
    const CLI::App& command = *app_.get_subcommands().front();
    for (const std::string flag : {"--authority", "--as", "--json"}) {
      if (app_.count(flag) > 0 && command.get_option_no_throw(flag) == nullptr) {
        return Misuse(command.get_name() + " does not take " + flag);
      }
    }
    return std::move(options_);
  }

 private:
  Error Misuse(std::string what) const {
    if (what.size() > 1 && std::islower(static_cast<unsigned char>(what[1])) != 0) {
      what[0] = static_cast<char>(std::tolower(static_cast<unsigned char>(what[0])));
    }
    const std::vector<CLI::App*> chosen = app_.get_subcommands();
    return {Code::kInvalidInput, std::move(what),
            "run `nomen " + (chosen.empty() ? "" : chosen.front()->get_name() + " ") + "--help`"};
  }

  CLI::App& AddCommand(Action action, const char* name, const char* summary, const char* examples) {
    CLI::App& command = *app_.add_subcommand(name, summary);
    command.footer(std::string("Examples:\n") + examples);
    command.callback([this, action] { options_.action = action; });
    AddHome(command);
    return command;
  }

  void AddHome(CLI::App& app) {
    NotEmpty(app.add_option("--home", options_.home,
                            "The keyring (default: $NOMEN_HOME, else ~/.local/share/nomen)"),
             "DIR");
  }

  void AddAuthority(CLI::App& app) {
    NotEmpty(app.add_option("--authority", options_.authority,
                            "Which authority: its address, host, or the start of its fingerprint"),
             "NAME");
  }

  void AddAs(CLI::App& app) {
    NotEmpty(app.add_option("--as", options_.as, "Which of this keyring's identities"), "IDENTITY");
  }

  void AddJson(CLI::App& app) { app.add_flag("--json", options_.json, "Report in JSON"); }

  void AddTimeout(CLI::App& app) {
    const auto set = [this](const std::string& text) {
      options_.timeout = std::chrono::seconds(PositiveNumber("--timeout", text));
    };
    app.add_option_function<std::string>("--timeout", set,
                                         "How long to wait for the authority (default: 30)")
        ->type_name("SECONDS");
  }

  void AddFiles(CLI::App& app) {
    NotEmpty(app.add_option("IN", options_.input, "The file to read (default: standard input)"),
             "");
    NotEmpty(app.add_option("-o,--output", options_.output,
                            "The file to write (default: standard output)"),
             "OUT");
  }

  void AddTrust() {
    CLI::App& app =
        AddCommand(Action::kTrust, "trust", "Trust an authority, to encrypt to its names",
                   "  nomen trust example.bundle\n"
                   "  nomen trust keys.example.com:7443 --fingerprint 5c1e...");
    NotEmpty(app.add_option("SOURCE", options_.sources,
                            "Bundle files, - for standard input, or one HOST:PORT"),
             "")
        ->required();
    NotEmpty(app.add_option("--fingerprint", options_.fingerprint,
                            "The authority's 64 hexadecimal digits; needed with HOST:PORT"),
             "F");
    AddTimeout(app);
    AddJson(app);
  }

  void AddEnroll() {
    CLI::App& app = AddCommand(Action::kEnroll, "enroll", "Enrol this device, to decrypt",
                               "  nomen enroll nomen1...\n"
                               "  nomen enroll - < invite.txt   # hidden from the process list");
    NotEmpty(app.add_option("INVITE", options_.invite, "The invite, or - for standard input"), "")
        ->required();
    AddTimeout(app);
    AddJson(app);
  }

  void AddFetch() {
    CLI::App& app = AddCommand(Action::kFetch, "fetch", "Refresh bundles and fetch keys",
                               "  nomen fetch                     # before going offline\n"
                               "  nomen fetch --period 2026-W40   # for older messages");
    Repeatable(app.add_option("--period", options_.periods,
                              "A period's key (default: the present and permitted later ones)"),
               "PERIOD");
    NotEmpty(app.add_option("--name", options_.name, "Ask for this name's keys, not one's own"),
             "NAME");
    AddAuthority(app);
    AddAs(app);
    AddTimeout(app);
    AddJson(app);
  }

  void AddEncrypt() {
    CLI::App& app =
        AddCommand(Action::kEncrypt, "encrypt", "Encrypt to names, with no network",
                   "  nomen encrypt -r bob@example.com -o plan.nomen plan.pdf\n"
                   "  tar c logs | nomen encrypt -r ops@example.com,bob@example.com > logs.nomen");
    Repeatable(app.add_option("-r,--recipient", options_.recipients,
                              "A name, or addresses with commas between them"),
               "IDENTITY")
        ->required();
    AddFiles(app);
    Repeatable(app.add_option("--allow-domain", options_.allowed_domains,
                              "Allow a domain that the bundle does not list"),
               "DOMAIN");
    const auto set = [this](const std::string& text) {
      options_.generation = PositiveNumber("--generation", text);
    };
    app.add_option_function<std::string>("--generation", set,
                                         "Use this generation of master key, not the newest")
        ->type_name("G");
    AddAuthority(app);
  }

  void AddDecrypt() {
    CLI::App& app =
        AddCommand(Action::kDecrypt, "decrypt", "Decrypt, fetching the key if it is not at hand",
                   "  nomen decrypt -o plan.pdf plan.nomen\n"
                   "  nomen decrypt --offline < logs.nomen | tar x");
    AddFiles(app);
    app.add_flag("--offline", options_.offline, "Use only the keys at hand");
    AddAuthority(app);
    AddAs(app);
    AddTimeout(app);
  }

  void AddStatus() {
    CLI::App& app = AddCommand(Action::kStatus, "status", "Show what this keyring holds",
                               "  nomen status\n"
                               "  nomen status --json");
    AddAuthority(app);
    AddAs(app);
    AddJson(app);
  }

  CLI::App app_{"Post-quantum encryption to a name.", "nomen"};
  Options options_;
  bool version_ = false;
};

}  // namespace

Result<Options> ParseOptions(int argc, const char* const* argv) {
  return Parser().Parse(argc, argv);
}

}  // namespace nomen::cli

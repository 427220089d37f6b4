#include <algorithm>
#include <cctype>

#include "command_line/documents.h"
#include "nomen/version.h"

namespace nomen::command_line {
namespace {

// Text that roff prints as it is, wherever on a line it stands. Words in back quotes become bold.
std::string Escaped(std::string_view text) {
  std::string out = text.starts_with('.') ? "\\&" : "";
  bool bold = false;
  for (const char c : text) {
    switch (c) {
      case '\\':
        out += "\\e";
        break;
      case '-':
        out += "\\-";
        break;
      case '\'':
        out += "\\(aq";
        break;
      case '~':
        out += "\\(ti";
        break;
      case '\n':
        out += "\n\\&";
        break;
      case '`':
        bold = !bold;
        out += bold ? "\\fB" : "\\fR";
        break;
      default:
        out += c;
    }
  }
  return out;
}

std::string Bold(std::string_view text) { return "\\fB" + Escaped(text) + "\\fR"; }
std::string Italic(std::string_view text) { return "\\fI" + Escaped(text) + "\\fR"; }

std::string Term(const Flag& flag) {
  if (flag.is_positional()) return Italic(flag.names);
  std::string term;
  for (const std::string_view name : Split(flag.names, ",")) {
    term.append(term.empty() ? "" : ", ").append(Bold(name));
  }
  if (flag.takes_value()) term.append(" ").append(Italic(flag.value));
  return term;
}

std::string Synopsis(const Program& program, const Command& command) {
  std::string line = Bold(program.name) + " " + Bold(command.name);
  const auto optional = [](const Flag& flag) {
    return !flag.is_positional() && !flag.is_required();
  };
  if (std::ranges::any_of(command.flags, optional)) line += " [\\fIflags\\fR]";
  for (const Flag& flag : command.flags) {
    if (optional(flag)) continue;
    std::string word =
        flag.is_positional() ? Italic(flag.names) : Bold(flag.name()) + " " + Italic(flag.value);
    if (flag.repeats()) word += "...";
    line.append(flag.is_required() ? " " : " [").append(word).append(flag.is_required() ? "" : "]");
  }
  return line + "\n";
}

void AddParagraphs(std::string_view text, std::string& page) {
  if (text.empty()) return;
  for (const std::string_view paragraph : Split(text, "\n\n")) {
    page.append(".PP\n").append(Escaped(paragraph)).append("\n");
  }
}

void AddExamples(const std::vector<std::string_view>& examples, std::string& page) {
  page += ".RS\n.EX\n";
  for (const std::string_view example : examples) page.append(Escaped(example)).append("\n");
  page += ".EE\n.RE\n";
}

void AddCommand(const Program& program, const Command& command, std::string& page) {
  page.append(".SS ").append(Escaped(command.name)).append("\n").append(Synopsis(program, command));
  page.append(".PP\n").append(Escaped(command.summary)).append(".\n");
  AddParagraphs(command.details, page);
  for (const Flag& flag : command.flags) {
    page.append(".TP\n").append(Term(flag)).append("\n").append(Escaped(flag.help));
    page += flag.repeats() && !flag.is_positional() ? ". May be repeated.\n" : ".\n";
  }
  page += ".PP\nFor example:\n";
  AddExamples(command.examples, page);
}

}  // namespace

std::string ManualPage(const Program& program) {
  std::string title(program.name);
  for (char& c : title) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  std::string page = ".TH " + Escaped(title) + " " + std::to_string(program.manual_section);
  page.append(" \"\" \"Nomen ").append(Version()).append("\"\n.nh\n.ad l\n");
  page.append(".SH NAME\n").append(Escaped(program.name)).append(" \\- ");
  page.append(Escaped(program.summary)).append("\n.SH SYNOPSIS\n").append(Bold(program.name));
  page += " \\fIcommand\\fR [\\fIflags\\fR]\n.SH DESCRIPTION\n";
  page.append(Escaped(program.summary)).append(".\n");
  AddParagraphs(program.details, page);
  page += ".SH COMMANDS\n";
  for (const Command& command : program.commands) AddCommand(program, command, page);
  page += ".SH EXIT STATUS\n";
  for (size_t status = 0; status < kExitStatuses.size(); ++status) {
    page.append(".TP\n").append(std::to_string(status)).append("\n");
    page.append(Escaped(kExitStatuses[status])).append(".\n");
  }
  page += ".SH EXAMPLES\n";
  AddExamples(program.examples, page);
  return page;
}

}  // namespace nomen::command_line

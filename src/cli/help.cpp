#include "cli/help.h"

namespace gyrus {
namespace {

constexpr const char* no_effect_title =
    "Accepted without effect, as they only tune FreeSurfer's own optimiser or logging";

std::string spelling(const Option& option) {
  return join(split(option.names, "|"), ", ") + (option.values.empty() ? "" : " " + option.values);
}

std::string usage(const Command& command) {
  const char* program = command.has_own_name ? "" : "gyrus";
  return join(split(format("{} {} [flags] {}", program, command.name, command.syntax.positionals)), " ");
}

std::vector<Option> of_kind(const std::vector<Option>& options, Option::Kind kind) {
  std::vector<Option> chosen;
  std::ranges::copy_if(options, std::back_inserter(chosen), [&](const Option& option) {
    // One without help is passed on to another command, which describes it.
    return option.kind == kind && (kind == Option::Kind::no_effect || !option.help.empty());
  });
  return chosen;
}

std::string help_rows(const std::string& title, const std::vector<Option>& options) {
  constexpr size_t column = 28;
  std::string text = options.empty() ? "" : "\n" + title + ":\n";
  for (const Option& option : options) {
    const std::string name = "  " + spelling(option);
    const std::string gap =
        name.size() + 2 > column ? "\n" + std::string(column, ' ') : std::string(column - name.size(), ' ');
    text += format("{}{}{}\n", name, option.help.empty() ? "" : gap, option.help);
  }
  return text;
}

std::string markdown_table(const std::string& title, const std::vector<Option>& options) {
  std::string text = options.empty() ? "" : "\n| Flag | " + title + " |\n|---|---|\n";
  for (const Option& option : options) {
    text += format("| `{}` | {} |\n", replace_all(spelling(option), "|", "\\|"),
                   replace_all(replace_all(option.help, "|", "\\|"), "<", "\\<"));
  }
  return text;
}

std::string markdown_section(const Command& command) {
  const auto& options = command.syntax.options;
  std::string text =
      format("\n## {}\n\n{}\n\n    {}\n", command.name, replace_all(command.about, "<", "\\<"), usage(command));
  if (!command.computes) text += "\nIt has no `_cuda` twin.\n";
  text += markdown_table("Meaning", of_kind(options, Option::Kind::acts));
  std::vector<std::string> idle;
  for (const Option& option : of_kind(options, Option::Kind::no_effect)) idle.push_back("`" + spelling(option) + "`");
  if (!idle.empty()) text += format("\n{}: {}.\n", no_effect_title, join(idle, ", "));
  return text + markdown_table("Refused, because", of_kind(options, Option::Kind::refused));
}

/// With a zero-width mark in front, so that no line is taken for a request.
std::string roff(const std::string& text) {
  return "\\&" + replace_all(replace_all(replace_all(text, "\\", "\\e"), "-", "\\-"), "\n", "\n.br\n\\&");
}

std::string man_section(const std::string& title, const std::string& lead, const std::vector<Option>& options) {
  if (options.empty()) return "";
  std::string text = format(".SH {}\n{}", title, lead);
  for (const Option& option : options)
    text += format(".TP\n\\fB{}\\fR\n{}\n", roff(spelling(option)), roff(option.help));
  return text;
}

}  // namespace

std::string man_name(const Command& command) { return command.has_own_name ? command.name : "gyrus-" + command.name; }

std::string man_page(const Command& command) {
  const auto options = full_syntax(command).options;
  const std::string twin = format(".PP\n{} is the same on the GPU.\n", roff(command.name + "_cuda"));
  return format(
      ".TH {0} 1 \"\" \"gyrus {1}\"\n.ad l\n.SH NAME\n{0} \\- {2}\n.SH SYNOPSIS\n{3}\n.SH "
      "DESCRIPTION\n{4}\n{5}{6}{7}{8}",
      man_name(command), version(), roff(summary_of(command)), roff(usage(command)), roff(command.about),
      command.computes ? twin : "", man_section("FLAGS", "", of_kind(options, Option::Kind::acts)),
      man_section("\"WITHOUT EFFECT\"", format("{}.\n", no_effect_title), of_kind(options, Option::Kind::no_effect)),
      man_section("REFUSED", "", of_kind(options, Option::Kind::refused)));
}

std::string summary_of(const Command& command) { return command.about.substr(0, command.about.find('\n')); }

std::string help_text(const Command& command) {
  const auto options = full_syntax(command).options;
  return format("Usage: {}\n\n{}\n{}{}{}", usage(command), command.about,
                help_rows("Flags", of_kind(options, Option::Kind::acts)),
                help_rows(no_effect_title, of_kind(options, Option::Kind::no_effect)),
                help_rows("Refused", of_kind(options, Option::Kind::refused)));
}

std::string reference_page(const std::vector<Command>& commands) {
  std::string text =
      "# Commands\n\n`gyrus reference` prints this page from the commands' option tables. Defaults are in brackets. A "
      "flag that is not\n"
      "listed is refused by name. Every command has these:\n";
  text += markdown_table("Meaning", full_syntax({}).options);
  for (const Command& command : commands) text += markdown_section(command);
  return text;
}

}  // namespace gyrus

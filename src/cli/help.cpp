#include "cli/help.h"

namespace gyrus {
namespace {

constexpr const char* no_effect_title =
    "Accepted without effect, as they only tune FreeSurfer's own optimiser or logging";

std::string spelling(const Option& option) {
  return join(split(option.names, "|"), ", ") + (option.values.empty() ? "" : " " + option.values);
}

std::string usage(const Command& command) {
  return join(split(command.name + " [flags] " + command.syntax.positionals), " ");
}

std::vector<Option> of_kind(const std::vector<Option>& options, Option::Kind kind) {
  std::vector<Option> chosen;
  std::ranges::copy_if(options, std::back_inserter(chosen), [&](const Option& option) { return option.kind == kind; });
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

}  // namespace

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

// Man pages and completion, from the option tables.
#include "cli/help.h"
#include "front/all_commands.h"
#include "io/path.h"

namespace gyrus {
namespace {

void write_man_pages(const Arguments& arguments, const Context& context) {
  const std::string folder = arguments.positional(0) + "/man1";
  make_folders(folder);
  const auto write = [&](const std::string& name, const std::string& text) {
    context.files.write(format("{}/{}.1", folder, name), text);
  };
  Command front{.name = "gyrus",
                .about = "FreeSurfer's slow tools, rebuilt for CPUs and GPUs.\n\nEach of these commands has a page:\n",
                .syntax = {.positionals = "COMMAND"},
                .computes = false};
  for (const Command& command : all_commands()) {
    write(man_name(command), man_page(command));
    if (command.computes) write(format("{}{}", command.name, twin_suffix), format(".so man1/{}.1\n", command.name));
    front.about += format("\n{}(1): {}", man_name(command), summary_of(command));
  }
  write(front.name, man_page(front));
}

constexpr std::string_view completion_script = R"(_gyrus() {{
  local name=${{COMP_WORDS[0]##*/}} typed=${{COMP_WORDS[COMP_CWORD]}} words=
  if [[ $name == gyrus ]]; then name=${{COMP_WORDS[1]}}; ((COMP_CWORD > 1)) || name=gyrus; fi
  case ${{name%_cuda}} in
{}  esac
  [[ $name == gyrus || $typed == -* ]] || return 0
  COMPREPLY=($(compgen -W "$words" -- "$typed"))
}}
complete -o default -F _gyrus gyrus {}
)";

void print_completion(const Arguments& /*arguments*/, const Context& context) {
  std::string cases;
  std::vector<std::string> commands, programs;
  for (const Command& command : all_commands()) {
    std::vector<std::string> flags;
    for (const Option& option : full_syntax(command).options) {
      if (option.kind == Option::Kind::acts) flags.push_back(replace_all(option.names, "|", " "));
    }
    cases += format("    {}) words='{}' ;;\n", command.name, join(flags, " "));
    commands.push_back(command.computes ? format("{0} {0}{1}", command.name, twin_suffix) : command.name);
    if (command.has_own_name) programs.push_back(commands.back());
  }
  cases += format("    gyrus) words='{}' ;;\n", join(commands, " "));
  context.write_output(format(completion_script, cases, join(programs, " ")));
}

}  // namespace

Command man_command() {
  return {.name = "man",
          .about = "Writes the man pages into FOLDER/man1.",
          .syntax = {.positionals = "FOLDER"},
          .run = write_man_pages,
          .computes = false,
          .has_own_name = false};
}

Command completion_command() {
  return {.name = "completion",
          .about =
              "Prints a script that completes commands and flags in bash.\n\n"
              "Load it with eval \"$(gyrus completion)\"; in zsh, after autoload -U bashcompinit; bashcompinit.",
          .syntax = {},
          .run = print_completion,
          .computes = false,
          .has_own_name = false};
}

}  // namespace gyrus

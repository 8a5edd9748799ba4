#include "front/all_commands.h"

#include "cli/help.h"
#include "cohort/commands.h"
#include "pipeline/recon_all.h"
#include "setup/commands.h"

namespace gyrus {

const std::vector<Command>& all_commands() {
  static const std::vector<Command> commands = [] {
    std::vector<Command> list{recon_all_command(), bids_command(), cohort_command(),
                              link_command(),      man_command(),  completion_command()};
    list.insert(list.end(),
                {setup::doctor_command(), setup::env_command(), setup::verify_command(), setup::new_command()});
    list.insert(list.end(), tool_commands().begin(), tool_commands().end());
    std::stable_partition(list.begin() + 1, list.end(), [](const Command& command) { return !command.has_own_name; });
    return list;
  }();
  return commands;
}

const Command* find_command(const std::string& name) {
  const auto found = std::ranges::find(all_commands(), name, &Command::name);
  return found == all_commands().end() ? nullptr : &*found;
}

std::string overview() {
  std::string text =
      "Usage: gyrus COMMAND [flags]\n\nCOMMAND --help describes one, and COMMAND_cuda runs it on the GPU.\n\n";
  for (const Command& command : all_commands()) text += format("  {:<28} {}\n", command.name, summary_of(command));
  return text;
}

}  // namespace gyrus

#include <filesystem>

#include "cli/installation.h"
#include "front/all_commands.h"
#include "io/path.h"

namespace gyrus {
namespace {

namespace fs = std::filesystem;

struct Link {
  std::string path, program;
};

bool is_our_link(const std::string& path) {
  std::error_code not_a_link;
  const fs::path program = fs::read_symlink(path, not_a_link).filename();
  return program == "gyrus" || program == "gyrus_cuda";
}

Link plan_link(const std::string& folder, std::string tool, bool on_cpu) {
  if (tool.ends_with(twin_suffix)) tool.resize(tool.size() - twin_suffix.size());
  const Command* command = find_command(tool);
  if (command == nullptr || !command->has_own_name)
    throw Error("{} is not a tool of gyrus; gyrus --help lists them", tool);
  Link link{folder + "/" + tool, installed_path(command->computes && !on_cpu ? "bin/gyrus_cuda" : "bin/gyrus")};
  if (!fs::exists(link.program)) throw Error("this gyrus was built without the twins; add --cpu");
  if (fs::exists(fs::symlink_status(link.path)) && !is_our_link(link.path))
    throw Error("{}: it exists, and is not replaced; give a folder of its own for the links", link.path);
  return link;
}

void run(const Arguments& arguments, const Context& context) {
  const std::string folder = real_path(arguments.positional(0));
  if (folder == real_path(plain_names_folder()) || folder == installed_path("bin"))
    throw Error("{}: it is gyrus's own; give another folder for the links", folder);
  std::vector<Link> links;
  for (const std::string& tool : std::span(arguments.positionals()).subspan(1))
    links.push_back(plan_link(folder, tool, arguments.has("--cpu")));
  make_folders(folder);
  for (const Link& link : links) {
    std::error_code error;
    fs::remove(link.path, error);
    if (!error) fs::create_symlink(link.program, link.path, error);
    if (error) throw Error("{}: cannot make this link: {}", link.path, error.message());
    const std::string tool = file_name_of(link.path);
    if (tool == "mris_register" || tool == "mrisp_paint" || tool == "mris_ca_label")
      context.warn("{} does not read FreeSurfer's .tif and .gcs atlases, so FreeSurfer's recon-all cannot use it.",
                   tool);
  }
  context.print("export PATH={}:\"$PATH\"", shell_line({folder}));
}

}  // namespace

Command link_command() {
  return {.name = "link",
          .about =
              "Puts chosen twins into a folder under their plain names, to go in front of FreeSurfer.\n\n"
              "It prints the line that puts the folder on the PATH.\n"
              "For example: eval \"$(gyrus link ~/fast mri_em_register mri_ca_register mris_sphere)\"",
          .syntax = {.positionals = "FOLDER TOOL...", .options = {flag("--cpu", "Link the CPU programs instead")}},
          .run = run,
          .computes = false,
          .has_own_name = false};
}

}  // namespace gyrus

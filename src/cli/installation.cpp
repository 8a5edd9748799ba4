#include "cli/installation.h"

#include <dlfcn.h>
#include <link.h>

#include "cli/command.h"
#include "io/path.h"

namespace gyrus {

std::string program_path() {
  Dl_info symbol{};
  link_map* file = nullptr;
  dladdr1(reinterpret_cast<void*>(&program_path), &symbol, reinterpret_cast<void**>(&file), RTLD_DL_LINKMAP);
  // A program has no name here. A library, such as Python's module, lies in lib/ and speaks for the program.
  if (*file->l_name == '\0') return real_path("/proc/self/exe");
  return folder_of(folder_of(absolute_path(file->l_name))) + "/bin/gyrus";
}

std::string installed_path(const std::string& name) { return folder_of(folder_of(program_path())) + "/" + name; }

std::string data_file(const std::string& name) { return installed_path("share/gyrus/" + name); }

bool names_default_atlas(const std::string& word) {
  constexpr std::string_view note = "This name stands for gyrus's own atlas";
  const Files files;
  return word == "default" || (files.exists(word) && files.read_start(word, note.size()) == note);
}

}  // namespace gyrus

#include "io/dicom.h"

#include <algorithm>
#include <filesystem>

#include "cli/installation.h"
#include "io/path.h"
#include "io/process.h"
#include "io/volume_file.h"

namespace gyrus {
namespace {

namespace fs = std::filesystem;

/// No UID holds this letter, so it can end one in a file's name.
constexpr char after_uid = 'x';

struct Converted {
  std::string name;
  bool evenly_spaced = true;

  std::string uid() const { return name.substr(0, name.find(after_uid)); }
};

/// dcm2niix warns about a series before the line that names its file.
bool is_evenly_spaced(std::string_view messages, const std::string& path) {
  messages = messages.substr(0, messages.find(format(" DICOM as {} (", without_ending(path))));
  const size_t warning = messages.rfind("Interslice distance varies");
  return warning == std::string_view::npos || messages.find(" DICOM as ", warning) != std::string_view::npos;
}

std::vector<Converted> convert_into(const TemporaryFolder& folder, const std::string& source,
                                    const std::string& flags) {
  // `-g i` ignores the user's own defaults.
  std::vector<std::string> words = split(format("dcm2niix -g i -b n -z n -f %j{}%s_%d {} -o", after_uid, flags));
  words.insert(words.end(), {folder.path(), absolute_path(source)});
  // An install may bring its own.
  if (const std::string own = installed_path("bin/dcm2niix"); fs::exists(own)) words[0] = own;
  const auto result = run_process(words);
  if (!result) throw Error("reading DICOM needs the program dcm2niix; install it, as with apt install dcm2niix");
  std::vector<Converted> found;
  for (const auto& entry : fs::directory_iterator(folder.path())) {
    // The _Eq_ one is its attempt to even out a series.
    if (entry.path().extension() == ".nii" && !entry.path().string().ends_with("_Eq_1.nii"))
      found.push_back({entry.path().filename(), is_evenly_spaced(result->output, entry.path())});
  }
  std::ranges::sort(found, {}, &Converted::name);
  if (found.empty()) throw Error("dcm2niix finds no DICOM image there that it can read; check the path");
  return found;
}

}  // namespace

bool is_dicom(const Files& files, const std::string& path) {
  constexpr size_t preamble = 128;
  if (fs::is_directory(path)) return true;
  const Bytes start = files.read_start(path, preamble + 4);
  return (start.size() > preamble && start.ends_with("DICM")) || has_ending(path, ".dcm") || has_ending(path, ".ima");
}

Volume read_dicom(const std::string& path) {
  const bool whole_folder = fs::is_directory(path);
  const TemporaryFolder folder;
  auto found = whole_folder ? convert_into(folder, path, "") : convert_into(folder, folder_of(path), "-d 0");
  const bool several_series = found.front().uid() != found.back().uid();
  if (several_series && !whole_folder) {
    const std::string uid = convert_into(TemporaryFolder(), path, "-s y")[0].uid();
    std::erase_if(found, [&](const Converted& image) { return image.uid() != uid; });
    if (found.empty()) throw Error("dcm2niix cannot convert the series of this file; copy it again");
  }
  if (found.size() > 1) {
    std::vector<std::string> titles;
    for (const Converted& image : found) titles.push_back(without_ending(image.name.substr(image.uid().size() + 1)));
    if (several_series && whole_folder)
      throw Error("it holds {} series ({}); give one file of the T1-weighted one", found.size(), join(titles, ", "));
    throw Error("its series has {} images ({}); convert it with dcm2niix, and give one", found.size(),
                join(titles, ", "));
  }
  if (!found[0].evenly_spaced)
    throw Error("its slices are unevenly spaced, so some are probably missing; copy the series again");
  return read_volume(Files(), folder.path() + "/" + found[0].name);
}

}  // namespace gyrus

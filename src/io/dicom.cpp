#include "io/dicom.h"

#include <algorithm>
#include <filesystem>

#include "io/path.h"
#include "io/process.h"
#include "io/volume_file.h"

namespace gyrus {
namespace {

namespace fs = std::filesystem;

/// No UID holds this letter, so it can end one in a file's name.
constexpr char after_uid = 'x';

/// Returns the names of the volumes.
std::vector<std::string> convert_into(const TemporaryFolder& folder, const std::string& source,
                                      const std::string& flags) {
  // `-g i` ignores the user's own defaults.
  std::vector<std::string> words = split(format("dcm2niix -g i -b n -z n -f %j{}%s_%d {} -o", after_uid, flags));
  words.insert(words.end(), {folder.path(), absolute_path(source)});
  // An install may bring its own.
  if (const fs::path beside = fs::read_symlink("/proc/self/exe").replace_filename(words[0]); fs::exists(beside))
    words[0] = beside;
  if (!run_process(words))
    throw Error("reading DICOM needs the program dcm2niix; install it, as with apt install dcm2niix");
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(folder.path())) {
    if (entry.path().extension() == ".nii") names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  if (names.empty()) throw Error("dcm2niix finds no DICOM image there that it can read; check the path");
  return names;
}

std::string uid_of(const std::string& name) { return name.substr(0, name.find(after_uid)); }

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
  auto names = whole_folder ? convert_into(folder, path, "") : convert_into(folder, folder_of(path), "-d 0");
  const bool one_series = std::ranges::count(names, uid_of(names[0]), uid_of) == std::ssize(names);
  if (!whole_folder && !one_series) {
    const std::string uid = uid_of(convert_into(TemporaryFolder(), path, "-s y")[0]);
    std::erase_if(names, [&](const std::string& name) { return uid_of(name) != uid; });
    if (names.empty()) throw Error("dcm2niix cannot convert the series of this file; copy it again");
  }
  // dcm2niix then adds a version with even spacing, under this name.
  if (std::ranges::any_of(names, [](const std::string& name) { return name.ends_with("_Eq_1.nii"); }) &&
      (one_series || !whole_folder))
    throw Error("its slices are unevenly spaced, so some are probably missing; copy the series again");
  if (names.size() > 1) {
    for (std::string& name : names) name = without_ending(name.substr(name.find(after_uid) + 1));
    throw Error("it holds {} {} ({}); {}", names.size(), one_series || !whole_folder ? "images" : "series",
                join(names, ", "),
                one_series || !whole_folder ? "convert it with dcm2niix, and give the T1-weighted one"
                                            : "give one file of the T1-weighted series");
  }
  return read_volume(Files(), folder.path() + "/" + names[0]);
}

}  // namespace gyrus

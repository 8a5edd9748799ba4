#include "io/path.h"

#include <filesystem>

#include "base/error.h"

namespace gyrus {

namespace fs = std::filesystem;

bool has_ending(std::string_view path, std::string_view ending) { return lower_case(path).ends_with(ending); }

std::string file_name_of(const std::string& path) { return fs::path(path).filename(); }

std::string folder_of(const std::string& path) {
  const fs::path parent = fs::path(path).parent_path();
  return parent.empty() ? "." : parent.string();
}

std::string without_ending(const std::string& path) {
  fs::path stem = fs::path(path).replace_extension();
  return has_ending(path, ".gz") ? stem.replace_extension() : stem;
}

std::string absolute_path(const std::string& path) {
  // Links in the folder are followed, so that `link/..` means what it does to the system.
  const fs::path whole = fs::current_path() / path;
  std::error_code error;
  const fs::path folder = fs::weakly_canonical(whole.parent_path(), error);
  return (error ? whole : folder / whole.filename()).lexically_normal();
}

std::string real_path(const std::string& path) { return folder_of(absolute_path(path + "/x")); }

Error cannot_write(const std::string& path) {
  const bool full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
  return Error("{}: cannot write it: {}{}", path, std::generic_category().message(errno),
               full ? "; make room, and give the same command again" : "");
}

void make_folders(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) throw Error("{}: cannot make this folder: {}", path, error.message());
}

}  // namespace gyrus

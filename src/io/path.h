// The little of <filesystem> that commands need, on plain strings.
#pragma once

#include <string>
#include <string_view>

#include "base/error.h"

namespace gyrus {

/// In any letter case. `ending` is lower case.
bool has_ending(std::string_view path, std::string_view ending);
std::string file_name_of(const std::string& path);
/// "." for a bare name.
std::string folder_of(const std::string& path);
/// Without the last ending, or the last two if that is .gz.
std::string without_ending(const std::string& path);
std::string absolute_path(const std::string& path);
/// Absolute, with every link followed and no slash at the end.
std::string real_path(const std::string& path);
void make_folders(const std::string& path);
/// For the failure that errno holds.
Error cannot_write(const std::string& path);

}  // namespace gyrus

// What the head finder leaves in a subject's folder.
#pragma once

#include "io/files.h"
#include "segmentation/head_finder.h"

namespace gyrus {

/// A volume of bytes, with a frame for the cavity's shares and one for the brain's.
FoundHead read_found_head(const Files& files, Device& device, const std::string& path);
void write_found_head(const Files& files, const std::string& path, const FoundHead& head);

/// Whether a skull showed the head's size, or only the brain.
enum class HeadSizeKind : u8 { measured, estimated };

std::string_view name_of(HeadSizeKind kind);
std::optional<HeadSizeKind> head_size_kind_named(std::string_view word);

struct HeadSize {
  double mm3 = 0;
  /// FreeSurfer's file has the number alone.
  std::optional<HeadSizeKind> kind;
};

/// Below a subject's folder.
inline constexpr const char* head_size_file = "stats/head_size.txt";

HeadSize decode_head_size(std::string_view text);
std::string encode_head_size(double mm3, HeadSizeKind kind);

}  // namespace gyrus

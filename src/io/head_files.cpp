#include "io/head_files.h"

#include "io/text_lines.h"
#include "io/volume_file.h"
#include "volume/arithmetic.h"

namespace gyrus {
namespace {

constexpr double full_share = 255;

}  // namespace

FoundHead read_found_head(const Files& files, Device& device, const std::string& path) {
  const Volume volume = read_volume(files, path);
  const auto frame = [&](int index) { return rescaled(to_image<float>(device, volume, index), 1 / full_share); };
  if (volume.frames == 2 && volume.type() == VoxelType::uchar) {
    if (FoundHead head{frame(0), frame(1)}; value_range(device, head.brain).high > 0.5F) return head;
  }
  throw Error("{}: it does not show a cavity and a brain; give a result of mri_synthstrip --shares", path);
}

void write_found_head(const Files& files, const std::string& path, const FoundHead& head) {
  Volume volume = to_volume(rescaled(head.cavity, full_share), VoxelType::uchar);
  append_frames(volume, to_volume(rescaled(head.brain, full_share), VoxelType::uchar));
  write_volume(files, path, volume);
}

std::string_view name_of(HeadSizeKind kind) { return kind == HeadSizeKind::measured ? "measured" : "estimated"; }

std::optional<HeadSizeKind> head_size_kind_named(std::string_view word) {
  for (const HeadSizeKind kind : {HeadSizeKind::measured, HeadSizeKind::estimated}) {
    if (word == name_of(kind)) return kind;
  }
  return {};
}

HeadSize decode_head_size(std::string_view text) {
  for (const TextLine& line : text_lines(text)) {
    if (line.real(0) > 0) return {line.real(0), head_size_kind_named(line.words.back())};
  }
  throw Error("it holds no volume; it should start with the head's size in mm^3");
}

std::string encode_head_size(double mm3, HeadSizeKind kind) { return format("{:.1f} {}\n", mm3, name_of(kind)); }

}  // namespace gyrus

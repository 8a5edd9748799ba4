#include "cli/command.h"
#include "io/head_files.h"
#include "io/network_file.h"
#include "io/volume_file.h"
#include "segmentation/conform_head.h"
#include "volume/mask.h"

namespace gyrus::commands {
namespace {

constexpr double usual_border_mm = 1, farthest_mm = 20;

/// Gathers each frame's result for one flag.
class Output {
 public:
  Output(const Arguments& arguments, const char* name, VoxelType type) : path_(arguments.text(name)), type_(type) {}

  bool wanted() const { return path_.has_value(); }

  template <class T>
  void add(const Image<T>& frame, const ScanInfo& scan) {
    if (!wanted()) return;
    Volume next = to_volume(frame, type_, scan);
    if (frames_) {
      append_frames(*frames_, next);
    } else {
      frames_ = std::move(next);
    }
  }

  void write(const Files& files) const {
    if (path_ && frames_) write_volume(files, *path_, *frames_);
  }

 private:
  std::optional<std::string> path_;
  VoxelType type_;
  std::optional<Volume> frames_;
};

void describe_head(const Arguments& arguments, const Context& context, const FoundHead& head,
                   const Image<float>& scan) {
  const HeadSizeKind kind = shows_skull(head, scan) ? HeadSizeKind::measured : HeadSizeKind::estimated;
  if (const auto path = arguments.text("--shares")) write_found_head(context.files, *path, head);
  if (const auto path = arguments.text("--size")) context.files.write(*path, encode_head_size(head.cavity_mm3(), kind));
  context.print("The skull's cavity holds {:.0f} ml ({})", head.cavity_mm3() / 1000, name_of(kind));
}

void run(const Arguments& arguments, const Context& context) {
  const std::string input_path = arguments.required("-i");
  if (std::ranges::none_of(std::array{"-o", "-m", "-d", "--shares", "--size"},
                           [&](const char* name) { return arguments.has(name); }))
    throw Error("there is nothing to write; add -o, -m or -d");
  const double border_mm = arguments.number_in("-b", usual_border_mm, 1 - farthest_mm, farthest_mm - 1);
  const Volume input = read_volume(context.files, input_path);
  const Network finder =
      read_network(context.files, arguments.text("--model").value_or(data_file("network/finder.net")));
  Output stripped(arguments, "-o", input.type());
  Output mask(arguments, "-m", VoxelType::uchar);
  Output distances(arguments, "-d", VoxelType::float32);

  Device& device = context.device();
  auto fill = static_cast<float>(arguments.number("-f").value_or(0));
  if (stripped.wanted() && !arguments.has("-f")) {
    for (int frame = 0; frame < input.frames; ++frame)
      fill = std::min(fill, value_range(device, to_image<float>(device, input, frame)).low);
  }
  for (int frame = 0; frame < input.frames; ++frame) {
    const Image<float> image = to_image<float>(device, input, frame);
    const Image<float> scan = about(input_path, [&] { return with_dark_air(image); });
    const FoundHead head = about(input_path, [&] { return find_head(finder, scan); });
    if (frame == 0) describe_head(arguments, context, head, scan);
    if (!stripped.wanted() && !mask.wanted() && !distances.wanted()) return;
    const Image<float> distance =
        distance_from_outline(arguments.has("--no-csf") ? head.brain : head.cavity, input.geometry,
                              distances.wanted() ? farthest_mm : std::abs(border_mm) + 2);
    const Mask inside = inverted(threshold(distance, static_cast<float>(border_mm)));
    if (stripped.wanted()) stripped.add(masked(image, inside, fill), input.scan);
    mask.add(inside, input.scan);
    distances.add(distance, input.scan);
  }
  for (const Output* output : {&stripped, &mask, &distances}) output->write(context.files);
}

}  // namespace

Command mri_synthstrip() {
  return {
      .name = "mri_synthstrip",
      .about =
          "Removes all but the brain from a scan of any contrast, frame by frame.\n\n"
          "For example: mri_synthstrip -i T2.nii.gz -o brain.nii.gz -m mask.nii.gz\n\n"
          "The flags are those of FreeSurfer's SynthStrip, but the network and its weights are gyrus's own.",
      .syntax = {.options = {option("-i|--image", "SCAN", "The scan"),
                             option("-o|--out", "FILE", "Write the stripped scan"),
                             option("-m|--mask", "FILE", "Write the mask"),
                             option("-d|--sdt", "FILE",
                                    "Write the distance from the outline: negative inside, and at most 20 mm in size"),
                             option("-b|--border", "MM", "How far past the outline the mask reaches (1)"),
                             flag("--no-csf", "The outline is the brain's, not that of the fluid around it"),
                             option("-f|--fill", "VALUE", "What -o holds outside the mask (0, or the scan's minimum)"),
                             option("--model", "FILE", "Another head finder in gyrus's format; not a PyTorch file"),
                             option("--shares", "FILE",
                                    "Write each voxel's share of the skull's cavity and of the brain, at 2 mm"),
                             option("--size", "FILE",
                                    "Write the cavity's volume in mm^3, and whether it is measured or estimated"),
                             flag("-g|--gpu", "Run on the GPU, as mri_synthstrip_cuda does"),
                             option("--threads|-t", "N", "CPU threads (all that the job is allowed)")}},
      .run = run};
}

}  // namespace gyrus::commands

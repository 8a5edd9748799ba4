#include "cli/command.h"
#include "io/subject_files.h"
#include "io/volume_file.h"
#include "surface/cortex_maps.h"

namespace gyrus::commands {
namespace {

void run(const Arguments& arguments, const Context& context) {
  const auto word = [&](size_t index) { return arguments.required("--label-cortex", index); };
  const std::string hemisphere = hemisphere_of(word(0));
  if (hemisphere.empty()) throw Error("{}: the name does not tell the hemisphere; start it with lh. or rh.", word(0));
  const Limbic limbic = *arguments.integer("--label-cortex", 2) != 0 ? Limbic::included : Limbic::left_out;
  const Volume labels = read_volume(context.files, word(1));
  const Surface surface = read_meshed_surface(context.files, word(0), labels.geometry);
  Device& device = context.device();

  const std::vector<u8> cortex = find_cortex(Mesh(device, surface), Buffer<Vec3>(device, surface.vertices),
                                             to_image<i32>(device, labels), hemisphere == "lh" ? -1 : 1, limbic);
  Label label;
  for (int vertex = 0; vertex < std::ssize(cortex); ++vertex) {
    if (cortex[vertex] != 0) label.points.push_back({vertex, surface.vertices[vertex]});
  }
  if (label.points.empty()) throw Error("{}: it shows no cortex at {}; give that subject's aseg", word(1), word(0));
  write_label(context.files, word(3), label);
  context.print("{} of {} vertices are cortex", label.points.size(), cortex.size());
}

}  // namespace

Command mri_label2label() {
  return {.name = "mri_label2label",
          .about = "Writes the cortex label: all of a white surface but its medial wall.",
          .syntax = {.options =
                         {
                             option("--label-cortex", "SURFACE ASEG HIPAMYG OUT",
                                    "HIPAMYG is 1 to include what lines the hippocampus and amygdala, or 0"),
                             refused("--srclabel|--trglabel|--srcsubject|--trgsubject|--regmethod|--s|--hemi",
                                     "labels are not mapped between subjects; mri_surf2surf carries annotations"),
                         }},
          .run = run};
}

}  // namespace gyrus::commands

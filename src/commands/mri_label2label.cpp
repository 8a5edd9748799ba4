#include "cli/surface_inputs.h"
#include "io/subject_files.h"
#include "io/volume_file.h"
#include "surface/cortex_maps.h"

namespace gyrus::commands {
namespace {

void label_cortex(const Arguments& arguments, const Context& context) {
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

/// A target vertex is in the label if its nearest source is, or if it is the nearest to a source that is.
void carry_label(const Arguments& arguments, const Context& context) {
  if (const std::string method = arguments.required("--regmethod"); method != "surface")
    throw Error("--regmethod {} is not supported; labels are carried by the registered spheres, with surface", method);
  const std::string hemisphere = checked_hemisphere(arguments.required("--hemi"));
  const std::string source = context.subject_folder(arguments.required("--srcsubject"), arguments.text("--sd"));
  const std::string target = context.subject_folder(arguments.required("--trgsubject"), arguments.text("--sd"));
  const Surface from = read_registered(context, source, hemisphere, "sphere.reg").sphere;
  const Surface to = read_registered(context, target, hemisphere, "sphere.reg").sphere;
  const auto white =
      read_vertices_of_same_mesh(context.files, hemisphere_path(target + "/surf", hemisphere, "white"), to);
  const std::string path = arguments.required("--srclabel");

  std::vector<std::optional<float>> values(from.vertices.size());
  for (const LabelPoint& point : read_label(context.files, path).points) {
    if (point.vertex < 0 || point.vertex >= std::ssize(values))
      throw Error("{}: it has the vertex {}, which the source's surface lacks", path, point.vertex);
    values[point.vertex] = point.value;
  }
  auto carried = gathered(values, nearest_vertices(context.device(), from.vertices, to.vertices));
  const std::vector<i32> nearest_targets = nearest_vertices(context.device(), to.vertices, from.vertices);
  for (size_t vertex = 0; vertex < values.size(); ++vertex) {
    if (auto& value = carried[nearest_targets[vertex]]; !value) value = values[vertex];
  }
  Label label{.subject = arguments.required("--trgsubject")};
  for (int vertex = 0; vertex < std::ssize(carried); ++vertex) {
    if (carried[vertex]) label.points.push_back({vertex, white[vertex], *carried[vertex]});
  }
  const std::string name = arguments.required("--trglabel");
  write_label(context.files, name.find('/') == std::string::npos ? target + "/label/" + name : name, label);
}

void run(const Arguments& arguments, const Context& context) {
  arguments.has("--label-cortex") ? label_cortex(arguments, context) : carry_label(arguments, context);
}

}  // namespace

Command mri_label2label() {
  return {.name = "mri_label2label",
          .about = "Writes the cortex label, or carries a label from one subject to another.",
          .syntax = {.options =
                         {
                             option("--label-cortex", "SURFACE ASEG HIPAMYG OUT",
                                    "All but the medial wall. HIPAMYG is 1 to include what lines the hippocampus and "
                                    "amygdala, or 0"),
                             option("--srclabel", "FILE", "The label to carry"),
                             option("--trglabel", "FILE", "The result; a bare name is in the target's label folder"),
                             option("--srcsubject", "SUBJECT", "The source"),
                             option("--trgsubject", "SUBJECT", "The target"),
                             option("--hemi", "lh|rh", "The hemisphere"),
                             option("--regmethod", "surface", "By the registered spheres, which is the only way"),
                             option("--sd", "FOLDER", "The subjects folder (SUBJECTS_DIR)"),
                         }},
          .run = run};
}

}  // namespace gyrus::commands

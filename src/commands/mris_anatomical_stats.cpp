#include "cli/brain_measures.h"
#include "io/colour_table_file.h"
#include "io/cortex_files.h"
#include "io/path.h"
#include "io/subject_files.h"
#include "stats/region_table.h"
#include "surface/cortex_maps.h"

namespace gyrus::commands {
namespace {

struct Hemisphere {
  std::string subject, side, surface_name;

  std::string surface_file(const std::string& name) const { return hemisphere_path(subject + "/surf", side, name); }
  /// A file as named, or else in the label folder.
  std::string label_file(const Files& files, const std::string& name, const std::string& ending) const {
    return name.ends_with(ending) && files.exists(name) ? name
                                                        : hemisphere_path(subject + "/label", side, name, ending);
  }
};

std::vector<VertexMeasures> measure_vertices(const Arguments& arguments, const Context& context,
                                             const Hemisphere& hemisphere) {
  const Surface surface = read_meshed_surface(context.files, hemisphere.surface_file(hemisphere.surface_name));
  const auto read_layer = [&](const std::string& name) {
    return Buffer<Vec3>(
        context.device(),
        read_vertices_of_same_mesh(context.files, hemisphere.surface_file(arguments.text("-" + name).value_or(name)),
                                   surface));
  };
  const std::vector<float> thickness = read_vertex_values(
      context.files, hemisphere.surface_file(arguments.text("-t").value_or("thickness")), surface.vertices.size());
  const Buffer<Vec3> white = read_layer("white"), pial = read_layer("pial"), points(context.device(), surface.vertices);
  const Mesh mesh(context.device(), surface);

  std::vector<float> volumes;
  if (arguments.position("-th3") > arguments.position("-no-th3")) {
    volumes = vertex_volumes(mesh, white, pial).download();
  } else {
    volumes = vertex_areas(mesh, white).download();
    const std::vector<float> outer = vertex_areas(mesh, pial).download();
    for (size_t i = 0; i < volumes.size(); ++i) volumes[i] = thickness[i] * (volumes[i] + outer[i]) / 2;
  }
  const Curvatures curvatures = fit_curvatures(mesh, points);
  const std::vector<float> areas = vertex_areas(mesh, points).download(), mean = curvatures.mean.download(),
                           gaussian = curvatures.gaussian.download();
  std::vector<VertexMeasures> measures;
  for (size_t i = 0; i < areas.size(); ++i)
    measures.push_back({areas[i], volumes[i], thickness[i], mean[i], gaussian[i]});
  return measures;
}

/// Over all vertices if there is no label.
RegionMeasures total_in_label(const Context& context, const Hemisphere& hemisphere,
                              const std::optional<std::string>& label, const std::vector<VertexMeasures>& vertices) {
  const std::vector<u8> mask =
      label ? read_label_as_mask(context.files, hemisphere.label_file(context.files, *label, ".label"), vertices.size())
            : std::vector<u8>(vertices.size(), 1);
  RegionMeasures total;
  for (size_t i = 0; i < vertices.size(); ++i) {
    if (mask[i] != 0) total.add(vertices[i]);
  }
  return total;
}

/// As in FreeSurfer 7, volumes that brainvol.stats holds are not measured again.
std::string whole_brain_measures(const Context& context, const std::string& subject) {
  const std::string cache = subject + "/stats/brainvol.stats";
  const auto known =
      context.files.exists(cache) ? split(*context.files.read(cache), "\r\n") : std::vector<std::string>{};
  BrainMeasures measures(context, subject);
  std::string text;
  for (const char* key : {"BrainSeg", "BrainSegNotVent", "BrainSegNotVentSurf", "Cortex", "SupraTentorial",
                          "SupraTentorialNotVent", "EstimatedTotalIntraCranialVol"}) {
    const auto line = std::ranges::find_if(
        known, [&](const std::string& each) { return each.starts_with(format("# Measure {},", key)); });
    text += line != known.end() ? *line + "\n" : measures.lines(key);
  }
  return text;
}

std::string table_header(const Arguments& arguments, const Context& context, const Hemisphere& hemisphere,
                         const RegionMeasures& cortex) {
  std::string text = format(
      "# Table of FreeSurfer cortical parcellation anatomical statistics \n# \n# generating_program "
      "mris_anatomical_stats\n"
      "# cvs_version gyrus {}\n# anatomy_type surface\n# subjectname {}\n# hemi {}\n",
      version(), file_name_of(hemisphere.subject), hemisphere.side);
  if (const auto name = arguments.text("-a")) text += format("# AnnotationFile {}\n", file_name_of(*name));
  const bool pial = hemisphere.surface_name == "pial";
  text += format(
      "# Measure Cortex, NumVert, Number of Vertices, {0}, unitless\n# Measure Cortex, {1}SurfArea, {1} Surface Total "
      "Area, {2:g}, mm^2\n"
      "# Measure Cortex, MeanThickness, Mean Thickness, {3:g}, mm\n",
      cortex.vertices(), pial ? "Pial" : "White", cortex.area(), cortex.mean_thickness());
  if (!arguments.has("-noglobal")) text += whole_brain_measures(context, hemisphere.subject);
  return text + region_column_headers();
}

void run(const Arguments& arguments, const Context& context) {
  if (arguments.has("-a") && arguments.has("-l")) throw Error("-a and -l exclude each other; give one of them");
  if (arguments.has("-c") && !arguments.has("-a")) throw Error("-c writes an annotation's colour table; give -a too");
  const Hemisphere hemisphere{context.subject_folder(arguments.positional(0), arguments.text("-sdir")),
                              checked_hemisphere(arguments.positional(1)),
                              arguments.positionals().size() > 2 ? arguments.positional(2) : "white"};
  const std::vector<VertexMeasures> vertices = measure_vertices(arguments, context, hemisphere);
  std::vector<RegionRow> rows;
  if (const auto name = arguments.text("-a")) {
    const Annotation annotation =
        read_annotation_for(context.files, hemisphere.label_file(context.files, *name, ".annot"), vertices.size());
    rows = rows_by_region(annotation, vertices);
    if (const auto path = arguments.text("-c")) write_colour_table(context.files, *path, annotation.table);
  } else {
    const std::string row_name =
        file_name_of(arguments.text("-l").value_or(hemisphere.surface_file(hemisphere.surface_name)));
    rows.push_back({join(split(row_name), "_"),
                    total_in_label(context, hemisphere,
                                   arguments.has("-l") ? arguments.text("-l") : arguments.text("-cortex"), vertices)});
  }
  context.write_output(printed_region_rows(rows, arguments.has("-b")));
  if (const auto path = arguments.text("-f")) {
    const RegionMeasures cortex = total_in_label(context, hemisphere, arguments.text("-cortex"), vertices);
    context.files.write(*path, table_header(arguments, context, hemisphere, cortex) + region_table_rows(rows));
  }
}

}  // namespace

Command mris_anatomical_stats() {
  return {.name = "mris_anatomical_stats",
          .about =
              "Tabulates area, volume, thickness and curvature by region of a hemisphere.\n\nSURFACE, white unless "
              "given, supplies the area and curvature.",
          .syntax = {.positionals = "SUBJECT HEMISPHERE [SURFACE]",
                     .options = {option("-a", "ANNOTATION", "A row for each of its regions"),
                                 option("-l", "LABEL", "One row, for this label"),
                                 option("-cortex", "LABEL", "The vertices that the table's totals cover (all)"),
                                 option("-f", "FILE", "Write the table"),
                                 option("-c", "FILE", "Write the annotation's colour table"),
                                 option("-t", "NAME", "The thickness map (thickness)"),
                                 option("-white", "NAME", "The inner surface (white)"),
                                 option("-pial", "NAME", "The outer surface (pial)"),
                                 flag("-b", "Print one line for each region"),
                                 flag("-th3", "Measure volume by three tetrahedra for each face"),
                                 flag("-no-th3", "Measure it as thickness times area (the default)"),
                                 flag("-noglobal", "Leave out the whole-brain volumes"),
                                 option("-sdir", "FOLDER", "The subjects folder (SUBJECTS_DIR)"),
                                 flag("-mgz", "Volumes are .mgz files (always so)")},
                     .ignore_case = true},
          .run = run};
}

}  // namespace gyrus::commands

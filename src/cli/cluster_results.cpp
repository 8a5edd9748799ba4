#include "cli/cluster_results.h"

#include <set>

#include "compute/random.h"
#include "io/colour_table_file.h"
#include "io/csd_file.h"
#include "io/path.h"
#include "io/subject_files.h"
#include "io/transform_file.h"
#include "io/volume_file.h"

namespace gyrus {
namespace {

/// Entry 0 is no cluster. An annotation tells its regions by their colours, so these all differ.
ColourTable cluster_colours(size_t clusters, const char* stem) {
  ColourTable table{"none", {{0, "unknown", 25, 5, 25}}};
  std::set<int> taken{0, table.entries[0].packed_colour()};
  for (u64 draw = 0; table.entries.size() <= clusters; ++draw) {
    const auto colour = static_cast<int>(random_bits(0, draw) >> 40U);
    const auto id = static_cast<int>(table.entries.size());
    if (taken.insert(colour).second)
      table.entries.push_back({id, format("{}-{:03}", stem, id), colour % 256, colour / 256 % 256, colour / 65536});
  }
  return table;
}

std::string name_in(const ColourTable& table, int id) {
  const ColourEntry* entry = table.find(id);
  return entry != nullptr ? join(split(entry->name), "_") : "unknown";
}

std::string simulation_lines(const ClusterQuery& query) {
  if (!query.null) return "";
  return format(
      "# CW PValue Threshold: {:g} \n# CSD thresh  {:f}\n# CSD nreps    {}\n# CSD simtype  {}\n# CSD contrast {}\n# "
      "CSD confint  90.000000\n",
      query.most_p, query.null->threshold, query.null->repetitions.size(), query.null->type, query.null->contrast);
}

/// Mass and TFCE come last, where scripts that count FreeSurfer's columns do not see them.
std::string measure_heading(const ClusterQuery& query) {
  const ClusterMeasure measure = query.null ? query.null->rule.measure : ClusterMeasure::size;
  return measure == ClusterMeasure::size ? "" : (measure == ClusterMeasure::mass ? "  Mass" : "  MaxTFCE");
}

std::string p_cells(const ClusterQuery& query, const Cluster& cluster) {
  return query.null ? format("  {:7.5f}  {:7.5f}  {:7.5f}", cluster.p, cluster.p_low, cluster.p_high) : "";
}

std::string row_end(const ClusterQuery& query, const Cluster& cluster) {
  return (cluster.region.empty() ? "" : "  " + cluster.region) +
         (measure_heading(query).empty() ? "" : format("  {:.2f}", cluster.measure)) + "\n";
}

std::string highest_text(const ClusterQuery& query) {
  return std::isinf(query.highest) ? "infinity" : format("{:g}", query.highest);
}

std::string surface_summary(const ClusterResults& results) {
  const Hemisphere& hemisphere = *results.anatomy.hemisphere;
  const ClusterQuery& query = results.query;
  const auto lowest = std::ranges::min_element(results.sig);
  const auto highest = std::ranges::max_element(results.sig);
  std::string text = format(
      "# Input      {}\n# Frame Number      {}\n# srcsubj {}\n# hemi {}\n# surface {}\n# group_avg_surface_area {:g}\n"
      "# group_avg_vtxarea_loaded {:d}\n{}# SUBJECTS_DIR {}\n# SearchSpace_mm2 {:g}\n# SearchSpace_vtx {}\n# "
      "Bonferroni {}\n"
      "# Minimum Threshold {:g}\n# Maximum Threshold {}\n# Threshold Sign    {}\n# AdjustThreshWhenOneTail {:d}\n"
      "# Area Threshold    {:g} mm^2\n{}# Overall max {:g} at vertex {}\n# Overall min {:g} at vertex {}\n"
      "# NClusters          {}\n# FixMNI = {:d}\n# \n",
      results.input, results.frame, hemisphere.subject, hemisphere.side, hemisphere.surface_name,
      hemisphere.surface.group_area, !hemisphere.vertex_areas.empty(),
      results.regions_name.empty() ? "" : format("# annot {}\n", results.regions_name), folder_of(hemisphere.folder),
      hemisphere.search_area(results.space), results.space.count(), query.spaces > 1 ? query.spaces : 0,
      results.threshold, highest_text(query), name_of(query.tail),
      query.tail == Tail::both || query.lowest != results.threshold, query.least_size, simulation_lines(query),
      *highest, highest - results.sig.begin(), *lowest, lowest - results.sig.begin(), results.table.clusters.size(),
      results.coordinates == "Tal");
  text += format("# ClusterNo  Max   VtxMax   Size(mm^2)  {0}X   {0}Y   {0}Z{1}   NVtxs    WghtVtx{2}{3}\n",
                 results.coordinates, query.null ? "    CWP    CWPLow    CWPHi" : "",
                 results.regions_name.empty() ? "" : "   Annot", measure_heading(query));
  for (int number = 1; const Cluster& cluster : results.table.clusters) {
    text += format("{:4}     {:9.4f}  {:6}  {:8.2f}   {:6.1f} {:6.1f} {:6.1f}{}  {:5}  {:10.2f}{}", number++,
                   cluster.peak_value, cluster.peak, cluster.size, cluster.position.x, cluster.position.y,
                   cluster.position.z, p_cells(query, cluster), cluster.points.size(), cluster.value_sum,
                   row_end(query, cluster));
  }
  return text;
}

std::string volume_summary(const ClusterResults& results) {
  const ClusterQuery& query = results.query;
  const double voxel = results.anatomy.grid.voxel_volume();
  std::string text = format(
      "# Input Volume:      {}\n# Frame Number:      {}\n# VoxSize_mm3 {:g}\n# SearchSpace_mm3 {:g}\n# SearchSpace_vox "
      "{}\n"
      "# Minimum Threshold: {:g}\n# Bonferroni {}\n# Maximum Threshold: {}\n# Threshold Sign:    {}\n# Size Threshold: "
      "   {:g} mm^3\n"
      "# AllowDiag:         {:d}\n# NClusters          {}\n{}# \n",
      results.input, results.frame, voxel, results.space.total_size(), results.space.count(), results.threshold,
      query.spaces > 1 ? query.spaces : 0, highest_text(query), name_of(query.tail), query.least_size,
      results.touching == Touching::by_corners, results.table.clusters.size(), simulation_lines(query));
  text += format("# Cluster   Size(n)   Size(mm^3)     {0}X   {0}Y    {0}Z              Max{1}{2}\n",
                 results.coordinates, query.null ? "    CWP    CWPLow    CWPHi" : "", measure_heading(query));
  for (int number = 1; const Cluster& cluster : results.table.clusters) {
    text += format("{:3}        {:5}      {:8.1f}    {:7.2f} {:7.2f} {:7.2f}   {:15.5f}{}{}", number++,
                   cluster.points.size(), cluster.size, cluster.position.x, cluster.position.y, cluster.position.z,
                   cluster.peak_value, p_cells(query, cluster), row_end(query, cluster));
  }
  return text;
}

void write_on_surface(const ClusterResults& results, const ClusterPaths& paths) {
  const Hemisphere& hemisphere = *results.anatomy.hemisphere;
  const auto in_label_folder = [&](const std::string& name) { return name.find('/') == std::string::npos; };
  if (!paths.annotation.empty()) {
    const std::vector<float> numbers = results.numbers();
    write_annotation(
        results.context.files,
        in_label_folder(paths.annotation) ? hemisphere.label(paths.annotation, ".annot") : paths.annotation,
        {{numbers.begin(), numbers.end()}, cluster_colours(results.table.clusters.size(), "cluster")});
  }
  for (size_t index = 0; index < results.table.clusters.size() && !paths.label_stem.empty(); ++index) {
    Label label{.subject = hemisphere.subject};
    for (const i32 vertex : results.table.clusters[index].points)
      label.points.push_back({vertex, hemisphere.surface.vertices[vertex], results.sig[vertex]});
    const std::string name = format("{}-{:04}.label", paths.label_stem, index + 1);
    write_label(results.context.files, in_label_folder(name) ? format("{}/label/{}", hemisphere.folder, name) : name,
                label);
  }
}

}  // namespace

NullDistribution read_null_distribution(const Files& files, const std::vector<std::string>& paths) {
  NullDistribution null = files.decode(paths.at(0), decode_csd);
  std::set<i64> seeds{null.seed};
  for (const std::string& path : std::span(paths).subspan(1)) {
    files.decode(path, [&](std::string_view text) {
      const NullDistribution more = decode_csd(text);
      null.merge(more);
      if (!seeds.insert(more.seed).second)
        throw Error("it has the seed of another file, so it repeats those draws; leave it out");
    });
  }
  if (null.counting == Counting::mid_point && std::getenv("FS_CSDPVALCLUSTSIZE_GTE") != nullptr)
    null.counting = Counting::with_observed;
  return null;
}

void ClusterResults::locate_on_surface(bool by_centroid, const std::string& annotation) {
  const Hemisphere& hemisphere = *anatomy.hemisphere;
  const Surface& surface = hemisphere.surface;
  Affined to_mni = surface.geometry && !surface.in_scanner_space ? surface.geometry->surface_to_scanner() : Affined{};
  if (const std::string path = hemisphere.folder + "/mri/transforms/talairach.xfm"; context.files.exists(path)) {
    to_mni = read_transform(context.files, path).scanner_matrix * to_mni;
  } else {
    context.warn("{} is missing, so the clusters' positions are the subject's own", path);
  }
  regions_name = annotation;
  const Annotation regions =
      annotation.empty() ? Annotation{}
                         : read_annotation_for(context.files, hemisphere.label(annotation, ".annot"), sig.size());
  for (Cluster& cluster : table.clusters) {
    Vec3d centroid;
    for (const i32 vertex : cluster.points)
      centroid += surface.vertices[vertex].as<double>() / static_cast<double>(cluster.points.size());
    cluster.position = to_mni(by_centroid ? centroid : surface.vertices[cluster.peak].as<double>());
    if (!annotation.empty()) cluster.region = name_in(regions.table, regions.regions[cluster.peak]);
  }
}

void ClusterResults::locate_in_volume(const std::optional<Affined>& to_mni, const std::string& segmentation,
                                      const std::string& colours) {
  if (!to_mni) coordinates = "Vox";
  for (Cluster& cluster : table.clusters) {
    const Vec3d voxel = voxel_at(cluster.peak, anatomy.grid.size).as<double>();
    cluster.position = to_mni ? (*to_mni * anatomy.grid.voxel_to_scanner())(voxel) : voxel;
  }
  if (segmentation.empty() || table.clusters.empty()) return;
  const Volume labels = read_volume(context.files, segmentation);
  const std::vector<float> ids = labels.as_floats();
  const ColourTable names =
      colours.empty() && labels.colours
          ? *labels.colours
          : read_colour_table(context.files, colours.empty() ? data_file("colours/aseg.txt") : colours);
  for (Cluster& cluster : table.clusters) {
    const Vec3d voxel =
        anatomy.grid.voxel_to_voxel(labels.geometry)(voxel_at(cluster.peak, anatomy.grid.size).as<double>());
    const i64 index = index_of_voxel(round_to_int(voxel.as<float>()), labels.geometry.size);
    cluster.region = name_in(names, index < 0 ? 0 : static_cast<int>(ids[index]));
  }
}

/// Brett's map, which differs above and below the anterior commissure.
void ClusterResults::convert_to_talairach() {
  coordinates = "Tal";
  for (Cluster& cluster : table.clusters) {
    const auto [x, y, z] = cluster.position;
    cluster.position = {0.99 * x, 0.9688 * y + (z >= 0 ? 0.046 : 0.042) * z,
                        -0.0485 * y + (z >= 0 ? 0.9189 : 0.839) * z};
  }
}

std::vector<float> ClusterResults::masked() const {
  return table.painted(space.frame_size, [&](size_t /*index*/, i32 point) { return sig[point]; });
}

std::vector<float> ClusterResults::numbers() const {
  return table.painted(space.frame_size, [](size_t index, i32 /*point*/) { return static_cast<double>(index + 1); });
}

std::vector<float> ClusterResults::cluster_sig() const {
  return table.painted(space.frame_size, [&](size_t index, i32 /*point*/) {
    return std::copysign(std::log10(table.clusters[index].p), table.clusters[index].peak_value);
  });
}

std::string ClusterResults::summary(const std::string& command_line) const {
  return format("# Cluster Growing Summary ({})\n# gyrus {}\n# cmdline {}\n# cwd {}\n# \n{}",
                anatomy.hemisphere ? "mri_surfcluster" : "mri_volcluster", version(),
                join(split(command_line, "\r\n"), " "), real_path("."),
                anatomy.hemisphere ? surface_summary(*this) : volume_summary(*this));
}

void ClusterResults::write(const ClusterPaths& paths, const std::string& command_line) const {
  const Files& files = context.files;
  if (!query.null && !(paths.cluster_sig + paths.point_sig + paths.point_sig_extreme + paths.histograms).empty())
    throw Error("corrected p-values need a simulation; give --csd");
  anatomy.write(files, paths.masked, masked());
  if (!paths.numbers.empty()) {
    Volume volume = maps_on(anatomy.grid, numbers());
    volume.colours = cluster_colours(table.clusters.size(), "Cluster");
    write_volume(files, paths.numbers, volume);
    if (!anatomy.hemisphere) write_colour_table(files, without_ending(paths.numbers) + ".lut", *volume.colours);
  }
  if (anatomy.hemisphere) write_on_surface(*this, paths);
  if (query.null) {
    anatomy.write(files, paths.cluster_sig, cluster_sig());
    const std::vector<float> point_sig =
        corrected_sig(sig, query.tail, CorrectedP::of_points(*query.null, query.spaces));
    anatomy.write(files, paths.point_sig, point_sig);
    if (!paths.point_sig_extreme.empty())
      files.write(paths.point_sig_extreme,
                  format("{:f}\n", std::ranges::max(point_sig, {}, [](float value) { return std::abs(value); })));
    if (!paths.histograms.empty()) files.write(paths.histograms, encode_null_histograms(*query.null));
  }
  if (paths.summary.empty()) {
    context.write_output(summary(command_line));
  } else {
    files.write(paths.summary, summary(command_line));
  }
}

}  // namespace gyrus

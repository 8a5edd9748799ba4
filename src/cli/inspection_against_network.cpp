#include "cli/inspection.h"
#include "io/colour_table_file.h"
#include "io/head_files.h"
#include "io/subject_files.h"
#include "mesh/crossing.h"
#include "mesh/enclosure.h"
#include "segmentation/head.h"
#include "stats/label_statistics.h"
#include "volume/arithmetic.h"
#include "volume/aseg_labels.h"
#include "volume/components.h"
#include "volume/filter.h"
#include "volume/mask.h"
#include "volume/morphology.h"
#include "volume/resample.h"

namespace gyrus {
namespace {

std::vector<int> on_both_sides(std::vector<int> labels) {
  for (size_t k = 0, count = labels.size(); k < count; ++k) labels.push_back(aseg::mirrored(labels[k]));
  return labels;
}

/// Works on the box around the network's brain.
class Comparison {
 public:
  Comparison(Inspection& subject, const Volume& network_labels)
      : subject_(subject), device_(subject.context.device()), whole_(network_labels.geometry) {
    constexpr int margin = 24;
    const Image<i32> labels = to_image<i32>(device_, network_labels);
    const Box box = measure_mask(threshold(labels, 1)).box;
    network_ = crop(labels, box.empty() ? Box{{}, whole_.size} : box.grown(margin).within(whole_.size));
    brain_ = threshold(network_, 1);
  }

  void with_scan() {
    const Image<float> scan = volume<float>("nu");
    const Image<float> to_cortex = distance_to(labelled({aseg::left_cortex}), 5);
    add_signal_loss(scan, to_cortex);
    // Fluid lies on the cortex, unless a contrast agent lights up the vessels and the dura.
    const Mask coat = without(threshold(to_cortex, 0, 2), brain_);
    subject_.add("bright_meninges_percent", 100 * mean_value(convert<float>(threshold(scan, white_level)), coat));
  }

  void add_signal_loss(const Image<float>& scan, const Image<float>& to_cortex) {
    constexpr double blur_mm = 5;
    constexpr float least_white_share = 0.04F;
    // Thin white matter is mixed with what lies beside it, and the septum is dark by nature.
    const Mask white = both(erode(labelled({aseg::left_white}), whole_.voxel_size.x), threshold(to_cortex, 0, 4));
    const auto spread = [&](const Image<float>& image) { return gaussian_blur(coarsen_to(image, 3), blur_mm); };
    const Image<float> share = spread(convert<float>(white));
    const Mask judged = threshold(share, least_white_share);
    if (measure_mask(judged).voxels == 0) return;
    Image<float> shortfall = spread(masked(rescaled(scan, -100 / white_level, white_level), white));
    const Peak darkest = peak_within(divided(std::move(shortfall), share), judged);
    subject_.add_at("signal_loss_percent", darkest.value, darkest.place, whole_);
  }

  void with_finder() {
    const FoundHead head = read_found_head(subject_.context.files, device_, subject_.path("mri/head.mgz"));
    const Image<float> labelled_share = resample_linear(convert<float>(brain_), head.brain.geometry);
    add("brain_unlabelled_ml", both(threshold(head.brain, 0.9F), threshold(labelled_share, 0, 0.1F)));
    add("labels_outside_skull_ml", both(threshold(head.cavity, 0, 0.1F), threshold(labelled_share, 0.9F)));
    if (!subject_.has("mri/brainmask.mgz")) return;
    constexpr double usual_margin_mm = 10;
    const Mask mask = resample_nearest(threshold(volume<float>("brainmask"), least_in_mask), head.brain.geometry);
    add("mask_outside_skull_ml", without(mask, dilate(threshold(head.cavity, 0.5F), usual_margin_mm)));
  }

  void with_mask() {
    // Fluid can be as dark as what is masked away, and the brain stem's end is a matter of taste.
    const Mask tissue = without(brain_, labelled({4, 5, 14, 15, aseg::brain_stem}));
    add("brain_outside_mask_ml", without(tissue, threshold(volume<float>("brainmask"), least_in_mask)));
  }

  void with_atlas() {
    const Image<i32> atlas = volume<i32>("aseg.atlas");
    const ColourTable names = read_colour_table(subject_.context.files, data_file("colours/aseg.txt"));
    double worst = 0;
    const LabelSummaries theirs = summarise_labels(atlas);
    const LabelSummaries ours = summarise_labels(network_);
    const LabelSummaries shared = summarise_labels(masked(network_, inverted(differing(network_, atlas))));
    const auto size = [](const LabelSummaries& of, int label) {
      return of.contains(label) ? static_cast<double>(of.at(label).voxels) : 0;
    };
    int worst_label = aseg::brain_stem;
    for (const int label : on_both_sides({8, 10, 11, 12, aseg::brain_stem, 17})) {
      const double apart = 100 - 200 * size(shared, label) / std::max(size(ours, label) + size(theirs, label), 1.0);
      if (apart > worst) worst_label = label;
      worst = std::max(worst, apart);
    }
    const Mask either_one = either(where_labels(network_, {worst_label}), where_labels(atlas, {worst_label}));
    const Vec3d place = network_.geometry.voxel_to_scanner()(measure_mask(either_one).centroid);
    subject_.add_at("atlas_disagreement_percent", worst, place, whole_, names.find(worst_label)->name);
  }

  void with_labels() {
    const std::vector<int> deep = on_both_sides({4, 7, 8, 10, 11, 12, 13, aseg::brain_stem, 17, 18, 28});
    const auto disagreement = [&](const std::string& name) {
      const Image<i32> labels = volume<i32>(name);
      return both(differing(labels, network_), either(where_labels(network_, deep), where_labels(labels, deep)));
    };
    Mask mask = disagreement("aseg.presurf");
    if (subject_.has("mri/aseg.mgz")) mask = either(mask, disagreement("aseg"));
    add("labels_against_network_ml", mask);
  }

  void with_surfaces(const std::string& hemisphere) {
    constexpr double thickest_cortex_mm = 4;
    const auto own = [&](std::vector<int> labels) {
      for (int& label : labels) label = hemisphere == "lh" ? label : aseg::mirrored(label);
      return where_labels(network_, labels);
    };
    const auto read = [&](const char* name) {
      return read_meshed_surface(subject_.context.files, subject_.path(format("surf/{}.{}", hemisphere, name)), whole_);
    };
    const Surface white_surface = read("white");
    const Surface pial_surface = read("pial");
    const Mask in_white = enclosed(white_surface);
    const Mask in_pial = enclosed(pial_surface);
    const Mask cortex = own({aseg::left_cortex});
    const Mask white = own({aseg::left_white, 11, 12, 13});
    // The medial wall may take in the ventricles, the nuclei and the hippocampus, or leave them out.
    const Mask cerebrum = either(either(cortex, white), own({4, 5, 10, 17, 18, 26, 28, 31, aseg::hypointensity}));
    add(hemisphere + "_white_surface_too_deep_ml", without(white, in_white));
    add(hemisphere + "_white_surface_too_far_ml", both(in_white, either(cortex, inverted(cerebrum))));
    // Cortex that a stroke has left with no white matter under it is no fault of the pial surface.
    add(hemisphere + "_pial_surface_too_deep_ml", both(without(cortex, in_pial), dilate(in_white, thickest_cortex_mm)));
    add(hemisphere + "_pial_surface_too_far_ml", without(without(in_pial, in_white), cerebrum));
    // Sound surfaces leave none of this, so thin slivers count too.
    const MaskExtent exposed = measure_mask(largest_component(without(in_white, in_pial)));
    subject_.add_at(hemisphere + "_white_outside_pial_ml",
                    static_cast<double>(exposed.voxels) * whole_.voxel_volume() / 1000,
                    network_.geometry.voxel_to_scanner()(exposed.centroid), whole_);
    add_crossings(hemisphere, {&white_surface, &pial_surface});
  }

 private:
  /// 1 marks what was erased by hand.
  static constexpr float least_in_mask = 2;

  void add_crossings(const std::string& hemisphere, std::array<const Surface*, 2> surfaces) {
    std::vector<Vec3> places;
    for (const Surface* surface : surfaces) {
      const std::vector<i32> marks =
          mark_crossings(Mesh(device_, *surface), Buffer<Vec3>(device_, surface->vertices)).download();
      for (size_t vertex = 0; vertex < marks.size(); ++vertex) {
        if (marks[vertex] != 0) places.push_back(surface->vertices[vertex]);
      }
    }
    const Vec3 place = places.empty() ? Vec3{} : places[places.size() / 2];
    subject_.add_at(hemisphere + "_crossing_vertices", static_cast<double>(places.size()),
                    whole_.surface_to_scanner()(place.as<double>()), whole_);
  }

  template <class T>
  Image<T> volume(const std::string& name) const {
    return resample_nearest(to_image<T>(device_, subject_.scan(name)), network_.geometry);
  }

  Mask labelled(const std::vector<int>& left_labels) const {
    return where_labels(network_, on_both_sides(left_labels));
  }

  Mask enclosed(const Surface& surface) const {
    return enclosed_voxels({device_, surface.faces}, Buffer<Vec3>(device_, surface.vertices), network_.geometry,
                           network_.geometry.voxel_to_scanner().inverse() * whole_.surface_to_scanner());
  }

  void add(const std::string& name, const Mask& disagreement) {
    const Patch3d patch = largest_thick_patch(disagreement);
    subject_.add_at(name, patch.ml, patch.place, whole_);
  }

  Inspection& subject_;
  Device& device_;
  Geometry whole_;
  Image<i32> network_;
  Mask brain_;
};

}  // namespace

void check_network_against_volumes(Inspection& subject) {
  if (!subject.has("mri/aseg.network.mgz")) return;
  Comparison compare(subject, subject.scan("aseg.network"));
  if (subject.has("mri/nu.mgz")) compare.with_scan();
  if (subject.has("mri/head.mgz")) compare.with_finder();
  if (subject.has("mri/brainmask.mgz")) compare.with_mask();
  if (subject.has("mri/aseg.atlas.mgz")) compare.with_atlas();
  if (subject.has("mri/aseg.presurf.mgz")) compare.with_labels();
}

void check_network_against_surfaces(Inspection& subject) {
  if (!subject.has("mri/aseg.network.mgz")) return;
  Comparison compare(subject, subject.scan("aseg.network"));
  for (const std::string hemisphere : {"lh", "rh"}) {
    if (subject.has(format("surf/{0}.white surf/{0}.pial", hemisphere))) compare.with_surfaces(hemisphere);
  }
}

}  // namespace gyrus

#include "cli/hemisphere_inputs.h"
#include "cli/surface_inputs.h"
#include "io/path.h"
#include "io/subject_files.h"
#include "io/volume_file.h"
#include "stats/resampling.h"

namespace gyrus::commands {
namespace {

/// The source or the target. `prefix` is "--src" or "--trg".
class End {
 public:
  End(const Arguments& arguments, const Context& context, const std::string& prefix)
      : context_(context),
        sphere_name_(arguments.text(prefix + "surfreg").value_or(arguments.text("--surfreg").value_or("sphere.reg"))),
        order_(arguments.integer_in(prefix + "icoorder", arguments.integer_in("--icoorder", 7, 0, 7), 0, 7)) {
    const auto own_or = [&](const std::string& own, const std::string& shared) {
      return arguments.required(arguments.has(prefix + own) || !arguments.has(shared) ? prefix + own : shared);
    };
    const std::string subject = own_or("subject", "--s");
    if (subject != "ico") files_.emplace(context, subject, own_or("hemi", "--hemi"), arguments.text("--sd"));
    if (const auto path = arguments.text(prefix == "--src" ? "--label-src" : "--label-trg")) label_ = *path;
    if (label_.empty() && arguments.position("--cortex") > arguments.position("--no-cortex")) label_ = "cortex";
  }

  const HemisphereFiles& files() const {
    if (!files_) throw Error("the subject ico is only a sphere, without folders; name fsaverage instead");
    return *files_;
  }

  bool same_as(const End& other) const {
    return files_ && other.files_ && files_->surf(sphere_name_) == other.files_->surf(other.sphere_name_);
  }

  Surface sphere() const {
    return files_ ? read_registered(context_, files_->folder, files_->side, sphere_name_).sphere : icosphere(order_);
  }

  /// The sphere if it is needed; otherwise the white surface will do.
  Surface mesh(bool needs_sphere) const {
    const bool use_white = !needs_sphere && context_.files.exists(files().surf("white"));
    return use_white ? read_meshed_surface(context_.files, files().surf("white")) : sphere();
  }

  void mask_and_smooth(const SurfaceSmoothing& smoothing, bool prunes, std::vector<float>& frames, size_t count) const {
    std::vector<u8> mask = label_.empty() ? std::vector<u8>() : files().read_mask(context_.files, label_, count);
    zero_outside(mask, frames);
    if (smoothing.fwhm <= 0 && smoothing.steps <= 0) return;
    if (prunes) prune(mask, frames, count);
    smoothing.apply(context_, files(), mask, frames, count);
  }

 private:
  const Context& context_;
  std::optional<HemisphereFiles> files_;
  std::string sphere_name_, label_;
  int order_;
};

void carry_annotation(const Arguments& arguments, const Context& context, const End& source, const End& target) {
  for (const char* name : {"--fwhm", "--fwhm-src", "--nsmooth-out", "--nsmooth-in", "--jac"}) {
    if (arguments.has(name)) throw Error("{} cannot apply to an annotation; leave it out", name);
  }
  const Surface from = source.sphere();
  Annotation annotation = read_annotation_for(
      context.files, source.files().label(arguments.required("--sval-annot"), ".annot"), from.vertices.size());
  annotation.regions =
      gathered(annotation.regions, nearest_vertices(context.device(), from.vertices, target.sphere().vertices));
  const std::string output = arguments.required("--tval");
  write_annotation(context.files,
                   output.find('/') != std::string::npos ? output : target.files().label(output, ".annot"), annotation);
}

std::vector<float> read_source(const Arguments& arguments, const Context& context, const End& source,
                               const Surface& mesh) {
  if (const auto name = arguments.text("--sval-xyz")) {
    const std::vector<Vec3> points = read_vertices_of_same_mesh(context.files, source.files().surf(*name), mesh);
    std::vector<float> frames;
    for (int axis = 0; axis < 3; ++axis) {
      for (const Vec3 point : points) frames.push_back(point[axis]);
    }
    return frames;
  }
  std::string path = arguments.required("--sval");
  if (!names_volume(path) && !context.files.exists(path)) path = source.files().surf(path);
  Volume maps = read_maps(context.files, path, mesh.vertices.size());
  if (!arguments.has("--frame")) return std::move(floats_of(maps));
  const auto first =
      floats_of(maps).begin() + arguments.integer_in("--frame", 0, 0, maps.frames - 1) * std::ssize(mesh.vertices);
  return {first, first + std::ssize(mesh.vertices)};
}

void write_target(const Arguments& arguments, const Context& context, const End& target, Surface mesh,
                  std::vector<float> frames) {
  const size_t count = mesh.vertices.size();
  std::string path = arguments.required("--tval");
  if (names_volume(path)) {
    write_volume(context.files, path,
                 maps_on(vertex_grid(count, arguments.position("--reshape") > arguments.position("--noreshape")),
                         std::move(frames)));
    return;
  }
  if (path.find('/') == std::string::npos && !has_ending(path, ".gii")) path = target.files().surf(path);
  if (const auto volume = arguments.text("--tval-xyz")) {
    if (frames.size() != 3 * count) throw Error("--tval-xyz needs the three frames of --sval-xyz");
    for (size_t k = 0; k < count; ++k) mesh.vertices[k] = {frames[k], frames[count + k], frames[2 * count + k]};
    if (!volume->empty()) mesh.geometry = read_volume(context.files, *volume).geometry;
    mesh.group_area = 0;
    write_surface(context.files, path, mesh);
    return;
  }
  if (frames.size() != count) throw Error("{}: such a file holds one frame only; end its name in .mgh", path);
  write_vertex_values(context.files, path, frames, mesh.faces.size());
}

/// A file's name decides its format, so the flag may only repeat that.
void check_format(const Arguments& arguments, const std::string& format_flag, const std::string& file_flag) {
  const auto type = arguments.text(format_flag);
  const auto path = arguments.text(file_flag);
  if (!type || !path) return;
  if (std::ranges::count(split("curv mgh mgz nii nii.gz niigz gii"), *type) == 0)
    throw Error("{} {} is not supported; use curv or mgh", format_flag, *type);
  const bool is_gifti = has_ending(*path, ".gii");
  if ((*type == "gii") != is_gifti || (*type == "curv") != (!is_gifti && !names_volume(*path)))
    throw Error("{}: its ending does not fit {} {}; rename it, or leave out the flag", *path, format_flag, *type);
}

void run(const Arguments& arguments, const Context& context) {
  const std::string method = arguments.text("--mapmethod").value_or("nnfr");
  if (method != "nnf" && method != "nnfr") throw Error("--mapmethod {}: not known; give nnf or nnfr", method);
  check_format(arguments, "--sfmt", "--sval");
  check_format(arguments, "--tfmt", "--tval");
  arguments.required("--tval");
  const End source(arguments, context, "--src");
  const End target(arguments, context, "--trg");
  if (arguments.has("--sval-annot")) return carry_annotation(arguments, context, source, target);

  const SurfaceSmoothing before(arguments, "--fwhm-src", "--nsmooth-in");
  const SurfaceSmoothing after(arguments, "--fwhm", "--nsmooth-out");
  const bool prunes = arguments.position("--prune") > arguments.position("--no-prune");
  const bool resamples = !source.same_as(target);
  Surface mesh = source.mesh(resamples);
  std::vector<float> frames = read_source(arguments, context, source, mesh);
  source.mask_and_smooth(before, prunes, frames, mesh.vertices.size());
  if (resamples) {
    Surface sphere = target.sphere();
    frames = SphereResampler(context.device(), mesh.vertices, sphere.vertices, method == "nnfr")(
        frames, arguments.has("--jac"));
    mesh = std::move(sphere);
  }
  target.mask_and_smooth(after, prunes, frames, mesh.vertices.size());
  write_target(arguments, context, target, std::move(mesh), std::move(frames));
}

}  // namespace

Command mri_surf2surf() {
  return {
      .name = "mri_surf2surf",
      .about =
          "Carries maps or an annotation from one subject to another by their registered spheres, and smooths maps.\n\n"
          "The subject ico is an icosphere in fsaverage's order.",
      .syntax =
          {.options = {option("--srcsubject", "SUBJECT", "The source"),
                       option("--trgsubject", "SUBJECT", "The target"),
                       option("--s", "SUBJECT", "Both"),
                       option("--hemi|--h", "lh|rh", "The hemisphere"),
                       option("--srchemi", "lh|rh", "The source's"),
                       option("--trghemi", "lh|rh", "The target's"),
                       option("--sval|--srcsurfval", "FILE",
                              "The maps; a bare curv file's name may be in the source's surf folder"),
                       option("--sval-annot", "FILE", "An annotation; a bare name is in the source's label folder"),
                       option("--sval-xyz", "SURFACE", "A surface's coordinates, as three maps"),
                       option("--frame", "N", "Only this frame, from 0"),
                       option("--tval|--o|--trgsurfval|--trgval", "FILE",
                              "The result; a bare name that is no volume's goes in the target's folders"),
                       option("--tval-xyz", "[VOLUME]",
                              "Write the coordinates as a surface, which belongs to this volume"),
                       option("--sfmt|--src_type|--srcfmt", "TYPE",
                              "curv, mgh, mgz, nii or gii; it must fit the file's ending"),
                       option("--tfmt|--trg_type|--trgfmt", "TYPE", "The same for the result"),
                       option("--surfreg", "NAME", "The registered spheres (sphere.reg)"),
                       option("--srcsurfreg", "NAME", "The source's"),
                       option("--trgsurfreg", "NAME", "The target's"),
                       option("--icoorder", "N", "The order of the subject ico (7)"),
                       option("--srcicoorder", "N", "The source's"),
                       option("--trgicoorder", "N", "The target's"),
                       option(
                           "--mapmethod", "nnf|nnfr",
                           "Each target vertex takes its nearest source; nnfr also averages in those left over (nnfr)"),
                       flag("--jac", "Keep the total, as areas and volumes need"),
                       option("--fwhm|--fwhm-trg", "MM", "Smooth on the target"),
                       option("--fwhm-src", "MM", "Smooth on the source"),
                       option("--nsmooth-out|--nsmooth|--smooth", "STEPS", "Smooth on the target in so many steps"),
                       option("--nsmooth-in", "STEPS", "The same on the source"),
                       flag("--cortex", "Keep and smooth only what is in each subject's cortex.label"),
                       flag("--no-cortex", "Do not (the default)"),
                       option("--label-src", "FILE", "The same with this label of the source"),
                       option("--label-trg|--label", "FILE", "The same with this label of the target"),
                       flag("--prune", "Leave vertices that are zero in some frame out of the smoothing"),
                       flag("--no-prune", "Do not (the default)"),
                       flag("--reshape", "Write rows of at most 32,767 vertices"),
                       flag("--noreshape|--no-reshape", "Write one row (the default)"),
                       option("--sd", "FOLDER", "The subjects folder (SUBJECTS_DIR)"),
                       no_effect("--nohash|--hash")}},
      .run = run};
}

}  // namespace gyrus::commands

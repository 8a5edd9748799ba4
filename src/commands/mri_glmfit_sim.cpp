#include "cli/cluster_results.h"
#include "cli/glm_folder.h"
#include "cli/simulation.h"
#include "io/csd_file.h"
#include "io/path.h"
#include "report/analysis_page.h"
#include "stats/smoothing.h"

namespace gyrus::commands {
namespace {

constexpr int table_repetitions = 10000;

SimulationRequest request_of(const Arguments& arguments) {
  if (std::ranges::count_if(std::array{"--cache", "--perm", "--sim", "--no-sim"},
                            [&](const char* name) { return arguments.has(name); }) != 1)
    throw Error("it needs one of --perm, --cache, --sim and --no-sim");
  SimulationRequest request;
  if (arguments.has("--cache")) {
    request = {"mc-z", table_repetitions, checked_threshold(arguments, "--cache", 0),
               tail_named(arguments.required("--cache", 1)), "cache"};
  } else if (arguments.has("--perm")) {
    request = {"perm", *arguments.integer("--perm"), checked_threshold(arguments, "--perm", 1),
               tail_named(arguments.required("--perm", 2)), "perm"};
  } else if (arguments.has("--sim")) {
    request = {arguments.required("--sim"), *arguments.integer("--sim", 1), checked_threshold(arguments, "--sim", 2),
               tail_named(arguments.text("--sim-sign").value_or("abs")), arguments.required("--sim", 3)};
  } else {
    request.base = arguments.required("--no-sim");
  }
  if (arguments.has("--cache") || arguments.has("--perm")) {
    const std::string threshold =
        format("{}.th{:.0f}", arguments.has("--cluster-mass") ? ".mass" : "", 10 * request.threshold);
    request.base += format("{}.{}", arguments.has("--tfce") ? ".tfce" : threshold, name_of(request.tail));
  }
  request.base = arguments.text("--base").value_or(request.base);
  if (request.base.find('/') != std::string::npos) throw Error("{}: the base is a name, without folders", request.base);
  request.shuffled_by_default = Shuffled::residuals;
  request.touching = Touching::by_corners;
  return request;
}

/// mri_glmfit's command line, with what this one overrides.
Arguments fit_arguments(const Arguments& arguments, const GlmFolder& folder) {
  std::vector<std::string> words = folder.words;
  for (const char* name : {"--y", "--sd"}) {
    if (const auto path = arguments.text(name)) words.insert(words.end(), {name, absolute_path(*path)});
  }
  return about(folder.path + "/mri_glmfit.log", [&] {
    Arguments parsed(full_syntax({.syntax = glmfit_syntax()}), words);
    if (parsed.has("--table")) throw Error("a table has no clusters; give mri_glmfit --fdr to correct its tests");
    return parsed;
  });
}

class Correction {
 public:
  Correction(const Arguments& arguments, const Context& context)
      : arguments_(arguments),
        context_(context),
        files_(context.files),
        request_(request_of(arguments)),
        folder_(files_, arguments.required("--glmdir")),
        fitted_(fit_arguments(arguments, folder_)),
        model_(folder_.read_model(files_, static_cast<int>(fitted_.all("--pvr").size()))),
        study_(fitted_, context, folder_.working_folder,
               request_.type == "perm" || request_.type == "mc-full" || !arguments.has("--no-y")) {
    study_.anatomy.grid = read_image(model_.contrasts[0], "sig").geometry;
    if (const Volume& y = study_.y;
        y.type() == VoxelType::float32 &&
        (y.frames != model_.design.rows || y.geometry.voxel_count() != study_.anatomy.grid.voxel_count()))
      throw Error("{}: its data have changed since the fit; run mri_glmfit again, or give --y", folder_.path);
    const std::string mask = arguments.text("--mask").value_or(folder_.path + "/mask" + image_ending(fitted_));
    if (arguments.has("--mask") || files_.exists(mask)) study_.mask = study_.anatomy.read_mask(files_, mask);
    request_.data_fwhm = fitted_.number_in("--fwhm", 0, 0, most_fwhm);
    if (request_.type.starts_with("mc-")) {
      request_.noise_fwhm = arguments.has("--fwhm-override") ? arguments.number_in("--fwhm-override", 0, 0, most_fwhm)
                                                             : folder_.read_fwhm(files_);
      request_.noise_fwhm =
          std::clamp(request_.noise_fwhm + arguments.number("--fwhm-add").value_or(0), 0.0, most_fwhm);
    }
    for (const Contrast& contrast : model_.contrasts) {
      if (files_.exists(csd_path(contrast)) && (arguments.has("--perm") || arguments.has("--sim")) &&
          !arguments.has("--overwrite"))
        throw Error("{}: it exists; give --overwrite to simulate again, or --no-sim {} to use it", csd_path(contrast),
                    request_.base);
    }
  }

  void run() {
    space_ = study_.anatomy.space(context_.device(), study_.mask, request_.touching);
    if (space_.count() == 0) throw Error("the mask is empty");
    if (request_.type == "mc-full" && !arguments_.has("--fwhm-override"))
      request_.noise_fwhm =
          matching_fwhm(space_, request_.noise_fwhm, std::max(model_.design.rows - model_.design.columns, 1));
    if (request_.type == "mc-z") warn_of_gaussian_null(context_);
    const std::string command_line = "mri_glmfit-sim " + shell_line(arguments_.words());
    std::string page = html_design(model_);
    std::string log = format("gyrus {}\ncwd {}\ncmdline {}\n", version(), real_path("."), command_line);
    for (const Contrast& contrast : model_.contrasts) {
      const ClusterResults results = clusters_of(contrast, null_of(contrast));
      write_results(contrast, results, command_line);
      const std::string line = format("{}: {} clusters at a corrected p of at most {}\n", contrast.name,
                                      results.table.clusters.size(), results.query.most_p);
      context_.write_output(line);
      log += line;
      if (arguments_.has("--no-report")) continue;
      page += html_corrected(
          results.query, results.table,
          study_.anatomy.html_map(files_, study_.mask, results.masked(), std::max(results.query.lowest, 1e-6)));
    }
    const std::string stem = format("{}/{}", folder_.path, request_.base);
    if (!arguments_.has("--no-report"))
      files_.write(stem + ".html", analysis_page(format("{}: {}", file_name_of(real_path(folder_.path)), request_.base),
                                                 command_line, page));
    files_.write(arguments_.text("--log").value_or((arguments_.has("--cache") ? folder_.path + "/cache" : stem) +
                                                   ".mri_glmfit-sim.log"),
                 log);
  }

 private:
  std::string image_path(const Contrast& contrast, const std::string& name) const {
    return format("{}/{}/{}{}", folder_.path, contrast.name, name, image_ending(fitted_));
  }
  Volume read_image(const Contrast& contrast, const std::string& name) const {
    const auto& hemisphere = study_.anatomy.hemisphere;
    return hemisphere ? read_maps(files_, image_path(contrast, name), hemisphere->vertex_count())
                      : read_maps(files_, image_path(contrast, name));
  }
  std::string csd_path(const Contrast& contrast) const {
    return format("{}/csd/{}.j001-{}.csd", folder_.path, request_.base, contrast.name);
  }

  /// The stored table for this contrast, if there is one.
  std::optional<std::string> table_path(const Contrast& contrast) const {
    const auto& hemisphere = study_.anatomy.hemisphere;
    const char* home = std::getenv("FREESURFER_HOME");
    const bool is_tabled = std::abs(10 * request_.threshold - std::round(10 * request_.threshold)) < 1e-6;
    if (!hemisphere || !is_tabled || arguments_.has("--tfce") || arguments_.has("--cluster-mass") ||
        (home == nullptr && !arguments_.has("--cache-dir")))
      return {};
    std::string path =
        format("{}/{}/{}/{}/{}/mc-z.csd",
               arguments_.text("--cache-dir").value_or(format("{}/average/mult-comp-cor", home != nullptr ? home : "")),
               hemisphere->subject, hemisphere->side, arguments_.text("--cache-label").value_or("cortex"),
               table_folder(std::max(request_.noise_fwhm, 1.0), contrast.weights.rows > 1 ? Tail::both : request_.tail,
                            request_.threshold));
    return files_.exists(path) ? std::optional(path) : std::nullopt;
  }

  /// Of every job: BASE.j001-CONTRAST.csd and so on, or BASE-CONTRAST.csd.
  std::vector<std::string> job_paths(const Contrast& contrast) const {
    std::vector<std::string> paths;
    const std::string ending = format("-{}.csd", contrast.name);
    for (const std::string& name : names_in_folder(folder_.path + "/csd")) {
      if (!name.starts_with(request_.base) || !name.ends_with(ending) ||
          name.size() < request_.base.size() + ending.size())
        continue;
      const std::string job = name.substr(request_.base.size(), name.size() - request_.base.size() - ending.size());
      if (job.empty() || (job.starts_with(".j") && parse_integer(job.substr(2))))
        paths.push_back(format("{}/csd/{}", folder_.path, name));
    }
    if (paths.empty()) throw Error("{}: there is no such file; simulate first", csd_path(contrast));
    return paths;
  }

  NullDistribution null_of(const Contrast& contrast) {
    if (arguments_.has("--no-sim")) return read_null_distribution(files_, job_paths(contrast));
    if (const auto path = arguments_.has("--cache") ? table_path(contrast) : std::nullopt) {
      context_.print("{}: using {}", contrast.name, *path);
      return read_null_distribution(files_, {*path});
    }
    if (!simulator_) simulator_.emplace(arguments_, context_, request_, study_, space_, model_);
    if (arguments_.has("--cache"))
      context_.print("{}: there is no stored table; simulating at {:.2f} mm", contrast.name, request_.noise_fwhm);
    make_folders(folder_.path + "/csd");
    simulator_->run(contrast, csd_path(contrast));
    return read_null_distribution(files_, {csd_path(contrast)});
  }

  /// t, F or z, as in the simulation.
  std::vector<float> observed_statistic(const Contrast& contrast, const Statistic& statistic,
                                        const std::vector<float>& sig) const {
    std::vector<float> values = floats_of(read_image(contrast, statistic.dof > 0 ? "F" : "z"));
    if (values.size() != sig.size()) throw Error("{}: its images differ in size; run mri_glmfit again", folder_.path);
    for (size_t k = 0; k < sig.size() && statistic.dof > 0 && statistic.rows == 1; ++k)
      values[k] = std::copysign(std::sqrt(values[k]), sig[k]);
    return values;
  }

  ClusterResults clusters_of(const Contrast& contrast, NullDistribution null) {
    if (const auto& own = study_.anatomy.hemisphere; null.hemisphere != (own ? own->side : ""))
      throw Error("{}: the simulation {} is of another anatomy than the fit; simulate again", folder_.path,
                  request_.base);
    if (const Touching touching = null.touching.value_or(request_.touching); touching != request_.touching)
      space_ = study_.anatomy.space(context_.device(), study_.mask, request_.touching = touching);
    ClusterResults results{context_, study_.anatomy, space_, floats_of(read_image(contrast, "sig")),
                           image_path(contrast, "sig")};
    if (std::ssize(results.sig) != space_.frame_size)
      throw Error("{}: its size is not that of the other contrasts", results.input);
    zero_outside(study_.mask, results.sig);
    const ClusterMeasure measure = null.rule.measure;
    const std::vector<float> statistic = measure == ClusterMeasure::size
                                             ? std::vector<float>()
                                             : observed_statistic(contrast, null.statistic, results.sig);
    null.contrast = contrast.name;
    results.threshold = null.threshold;
    results.touching = request_.touching;
    results.query = {
        .tail = null.rule.tail,
        .lowest = measure == ClusterMeasure::tfce ? 0 : two_sided_threshold(null.threshold, null.rule.tail),
        .most_p = arguments_.number_in("--cwp", 0.05, 1e-12, 1),
        .spaces = spaces_of(arguments_),
        .null = std::move(null)};
    results.table = find_clusters(space_, results.sig, results.query, statistic);
    if (const auto& hemisphere = study_.anatomy.hemisphere) {
      const std::string usual = files_.exists(hemisphere->label("aparc", ".annot")) ? "aparc" : "";
      results.locate_on_surface(arguments_.has("--centroid"), arguments_.text("--annot").value_or(
                                                                  arguments_.has("--a2009s") ? "aparc.a2009s" : usual));
    } else {
      const std::string segmentation = context_.subject_folder("fsaverage", arguments_.text("--sd")) + "/mri/aseg.mgz";
      results.locate_in_volume(Affined{}, files_.exists(segmentation) ? segmentation : "");
    }
    return results;
  }

  void write_results(const Contrast& contrast, const ClusterResults& results, const std::string& command_line) const {
    const auto image = [&](const char* name) { return image_path(contrast, format("{}.{}", request_.base, name)); };
    const auto text = [&](const char* name) {
      return format("{}/{}/{}.{}", folder_.path, contrast.name, request_.base, name);
    };
    if (!arguments_.has("--cache"))
      files_.write(format("{}/csd/all.{}-{}.csd", folder_.path, request_.base, contrast.name),
                   encode_csd(*results.query.null));
    if (!results.table.enhanced.empty()) {
      study_.anatomy.write(files_, image("tfce"), results.table.enhanced);
      study_.anatomy.write(files_, image("sig.tfce"), results.table.enhanced_sig);
    }
    if (!arguments_.has("--no-y")) files_.write(text("y.ocn.dat"), cluster_means(results.table.clusters));
    results.write(
        {text("sig.cluster.summary"), image("sig.masked"), image("sig.ocn"), image("sig.cluster"), image("sig.voxel"),
         text("sig.voxel.max.dat"), text("pdf.dat"), arguments_.has("--no-out-annot") ? "" : text("sig.ocn.annot"), ""},
        command_line);
  }

  std::string cluster_means(const std::vector<Cluster>& clusters) const {
    const bool sums = arguments_.has("--spatial-sum");
    std::string text;
    for (int frame = 0; frame < study_.y.frames && !clusters.empty(); ++frame) {
      const auto values = std::span(floats_of(study_.y)).subspan(frame * space_.frame_size);
      for (const Cluster& cluster : clusters) {
        double total = 0;
        for (const i32 point : cluster.points) total += values[point];
        text += format("{:.7g} ", sums ? total : total / static_cast<double>(cluster.points.size()));
      }
      text += "\n";
    }
    return text;
  }

  const Arguments& arguments_;
  const Context& context_;
  const Files& files_;
  SimulationRequest request_;
  GlmFolder folder_;
  Arguments fitted_;
  Model model_;
  Study study_;
  SearchSpace space_;
  std::optional<Simulator> simulator_;
};

void run(const Arguments& arguments, const Context& context) {
  Correction(arguments, context).run();
  context.files.flush();
  context.print("mri_glmfit-sim done");
}

}  // namespace

Command mri_glmfit_sim() {
  return {.name = "mri_glmfit-sim",
          .about =
              "Corrects the results of mri_glmfit for the whole search, by permutation or simulation.\n\n"
              "For example: mri_glmfit-sim --glmdir lh.age --perm 10000 3 abs --2spaces\n\nA threshold is -log10 p, "
              "and a sign abs, pos or neg.",
          .syntax = {.options = with_simulation_options(
                         {option("--glmdir", "FOLDER", "mri_glmfit's folder"),
                          option("--perm", "N THRESHOLD SIGN", "Permute"),
                          option("--cache|--mczsim|--mcsim", "THRESHOLD SIGN",
                                 "Use stored tables of mc-z, or simulate if there are none"),
                          option("--sim", "TYPE N THRESHOLD BASE", "Simulate: mc-z, mc-full or perm"),
                          option("--no-sim", "BASE", "Use an earlier simulation, even one that was interrupted"),
                          option("--base", "NAME", "For the results' names"),
                          flag("--overwrite", "Replace an earlier simulation"),
                          option("--cwp|--cwpvalthresh", "P", "Keep clusters whose corrected p is at most this (0.05)"),
                          option("--bonferroni", "N", "Correct for so many spaces"),
                          flag("--2spaces", "--bonferroni 2"),
                          flag("--3spaces", "--bonferroni 3"),
                          option("--fwhm-override", "MM", "The noise's smoothness (fwhm.dat)"),
                          option("--fwhm-add", "MM", "Add to that"),
                          option("--cache-dir|--mczsim-dir", "FOLDER",
                                 "The tables (FREESURFER_HOME/average/mult-comp-cor)"),
                          option("--cache-label|--mczsim-label", "NAME", "Their label (cortex)"),
                          option("--annot", "NAME", "Name the peaks from this annotation (aparc)"),
                          flag("--a2009s", "--annot aparc.a2009s"),
                          flag("--centroid", "Give the centroid's position instead of the peak's"),
                          flag("--no-out-annot", "Write no annotation"),
                          flag("--no-y|--no-cluster-mean", "Do not write each subject's mean in the clusters"),
                          flag("--spatial-sum", "Write sums instead"),
                          option("--y", "FILE", "The data, if they have moved"),
                          option("--mask", "FILE", "Search here instead"),
                          option("--log", "FILE", "The log"),
                          option("--sd", "FOLDER", "The subjects folder (SUBJECTS_DIR)"),
                          no_effect("--bg|--tmp|--tmpdir|--sleep", "WORD"),
                          no_effect("--debug|--nocleanup"),
                          refused("--grf", "there are no random-field p-values; use --perm")})},
          .run = run};
}

}  // namespace gyrus::commands

#include "cli/glm_folder.h"

#include <filesystem>

#include "io/fsgd_file.h"
#include "io/matrix_file.h"
#include "io/path.h"
#include "report/analysis_page.h"
#include "report/html.h"
#include "stats/smoothing.h"

namespace gyrus {
namespace {

constexpr std::array image_endings{".mgh", ".mgz", ".nii", ".nii.gz"};

class FolderWriter {
 public:
  FolderWriter(const Arguments& arguments, const Context& context, const Study& study, const NamedModel& named)
      : arguments_(arguments),
        files_(context.files),
        study_(study),
        named_(named),
        folder_(arguments.required("--glmdir") + "/"),
        space_(study.anatomy.space(context.device(), study.mask, Touching::never)),
        local_(study.local_terms(space_)) {}

  void write_all() {
    if (arguments_.has("--save-cond") && (!local_.weights.empty() || !local_.regressors.empty()))
      throw Error("--save-cond is not supported with weights or --pvr");
    Maps data = study_.data(space_, arguments_.number_in("--fwhm", 0, 0, most_fwhm));
    make_folders(folder_);
    const std::vector<float> before = arguments_.has("--yhat-save") ? space_.download(data) : std::vector<float>();
    const Fit fit = fit_glm(space_, named_.model, local_, data);
    write_fit(fit);
    write_residuals(data, before);
    page_ = html_design(named_.model);
    for (size_t k = 0; k < fit.tests.size(); ++k) write_contrast(named_.model.contrasts[k], fit.tests[k]);
    if (arguments_.has("--table")) write_tables();
    write_design();
    if (!arguments_.has("--no-report")) write_page(fit.dof);
    write_log();
  }

 private:
  void write_frames(const std::string& stem, std::vector<float> frames) const {
    study_.anatomy.write(files_, folder_ + stem + image_ending(arguments_), std::move(frames));
  }
  void write_points(const std::string& stem, const std::vector<float>& values) const {
    write_frames(stem, space_.spread(values));
  }
  void write_derived(const std::string& stem, const std::function<double(int)>& value_at) const {
    std::vector<float> values(space_.count());
    for (int point = 0; point < space_.count(); ++point) values[point] = static_cast<float>(value_at(point));
    write_points(stem, values);
  }

  void write_fit(const Fit& fit) {
    variance_ = fit.residual_variance.download();
    write_points("beta", fit.beta.download());
    write_points("rvar", variance_);
    write_derived("rstd", [&](int point) { return std::sqrt(variance_[point]); });
    // mri_glmfit-sim would take an earlier fit's mask for this one's.
    if (!study_.mask.empty() || files_.exists(folder_ + "mask" + image_ending(arguments_)))
      write_derived("mask", [](int /*point*/) { return 1; });
    if (arguments_.has("--save-cond"))
      write_derived("cond", [condition = checked_condition(named_.model)](int /*point*/) { return condition; });
    if (!local_.weights.empty()) write_frames("wn", space_.download(local_.weights));
    files_.write(folder_ + "dof.dat", format("{}\n", fit.dof));
  }

  void write_residuals(const Maps& residuals, std::vector<float> fitted) {
    if (arguments_.has("--eres-save")) write_frames("eres", space_.download(residuals));
    if (!fitted.empty()) {
      if (!local_.weights.empty())
        std::ranges::transform(fitted, space_.download(local_.weights), fitted.begin(), std::multiplies());
      std::ranges::transform(fitted, space_.download(residuals), fitted.begin(), std::minus());
      write_frames("yhat", std::move(fitted));
    }
    if (arguments_.has("--no-est-fwhm") || arguments_.has("--table")) return;
    const Smoothness smoothness = estimate_smoothness(space_, residuals);
    fwhm_ = smoothness.fwhm;
    write_points("sar1", smoothness.correlations);
    if (arguments_.has("--save-fwhm-map")) write_points("fwhm", smoothness.local_fwhm);
    files_.write(folder_ + "fwhm.dat", format("{:f}\n", fwhm_));
  }

  void write_contrast(const Contrast& contrast, const ContrastTest& test) {
    const std::string stem = contrast.name + "/";
    make_folders(folder_ + stem);
    files_.write(folder_ + stem + "C.dat", encode_text_matrix(contrast.weights));
    Matrix null_values(contrast.weights.rows, 1);
    std::ranges::copy(contrast.null_values, null_values.values.begin());
    if (!contrast.null_values.empty() || files_.exists(folder_ + stem + "gamma0.dat"))
      files_.write(folder_ + stem + "gamma0.dat", encode_text_matrix(null_values));
    const bool is_t = test.statistic.rows == 1;
    const std::vector<float> gamma = test.gamma.download();
    const std::vector<float> values = test.values.download();
    const auto f_at = [&](int point) { return is_t ? square(double{values[point]}) : values[point]; };
    const auto [sig, z] = significance_of(test);
    write_points(stem + "gamma", gamma);
    write_derived(stem + "F", f_at);
    write_points(stem + "z", z);
    const std::vector<float> whole_sig = space_.spread(sig);
    write_frames(stem + "sig", whole_sig);
    std::error_code no_link;  // some file systems have none, and it is only a convenience
    std::filesystem::create_symlink("sig" + image_ending(arguments_),
                                    folder_ + stem + "sig." + contrast.name + image_ending(arguments_), no_link);
    const std::vector<float> adjusted =
        arguments_.has("--fdr") ? fdr_adjusted(whole_sig, study_.mask, Tail::both) : std::vector<float>();
    if (!adjusted.empty()) write_frames(stem + "sig.fdr", adjusted);
    if (is_t) {
      write_points(stem + "gammavar", test.gamma_variance.download());
      write_derived(stem + "cnr",
                    [&](int point) { return values[point] != 0 ? gamma[point] / std::sqrt(variance_[point]) : 0; });
      if (!arguments_.has("--no-pcc") && !arguments_.has("--osgm") && local_.weights.empty() &&
          local_.regressors.empty() && local_.variances.empty())
        write_derived(stem + "pcc",
                      [&](int point) { return values[point] / std::sqrt(f_at(point) + test.statistic.dof); });
    }
    const auto peak =
        static_cast<int>(std::ranges::max_element(sig, {}, [](float value) { return std::abs(value); }) - sig.begin());
    const Int3 voxel = voxel_at(space_.points[peak], study_.anatomy.grid.size);
    files_.write(folder_ + stem + "maxvox.dat",
                 format("{:e}  {:e}    {} {} {}     {}\n", sig[peak], f_at(peak), voxel.x, voxel.y, voxel.z,
                        arguments_.integer("--seed").value_or(0)));
    if (local_.regressors.empty())
      files_.write(folder_ + stem + "efficiency.dat",
                   format("{:g}\n", efficiency(named_.model.design, contrast.weights)));

    if (arguments_.has("--table")) {
      tables_.push_back({space_.spread(gamma), whole_sig, adjusted});
    } else if (!arguments_.has("--no-report")) {
      page_ += format(
          "<h2>{}</h2>\n<p>Uncorrected p of at most 0.01. mri_glmfit-sim corrects it for the whole search.</p>\n{}",
          escaped(contrast.name), study_.anatomy.html_map(files_, study_.mask, whole_sig, 2));
    }
  }

  void write_tables() {
    const auto word = [](const std::string& name) { return join(split(name), "_"); };
    const auto& contrasts = named_.model.contrasts;
    const auto write_table = [&](const char* name, std::vector<float> TableResults::* values) {
      std::string text = format("{:<33}", word(study_.measure));
      for (const Contrast& contrast : contrasts) text += format(" {:>8}", word(contrast.name));
      for (size_t row = 0; row < study_.columns.size(); ++row) {
        text += format("\n{:<33}", word(study_.columns[row]));
        for (const TableResults& results : tables_) text += format(" {:8.3f}", (results.*values)[row]);
      }
      files_.write(format("{}{}.table.dat", folder_, name), text + "\n");
    };
    write_table("sig", &TableResults::sig);
    write_table("gamma", &TableResults::gamma);
    if (arguments_.has("--fdr")) write_table("sig.fdr", &TableResults::adjusted);
    std::string input = word(study_.measure);
    for (const std::string& column : study_.columns) input += " " + word(column);
    for (auto value = floats_of(study_.y).begin(); const std::string& subject : study_.subjects) {
      input += "\n" + word(subject);
      for (size_t column = 0; column < study_.columns.size(); ++column) input += format(" {}", *value++);
    }
    files_.write(folder_ + "input.table.dat", input + "\n");
    for (size_t k = 0; k < tables_.size(); ++k)
      page_ += html_column_tests(contrasts[k].name, study_.columns, tables_[k].gamma, tables_[k].sig,
                                 fdr_adjusted(tables_[k].sig, study_.mask, Tail::both));
  }

  void write_design() const {
    files_.write(folder_ + "Xg.dat", encode_text_matrix(named_.model.design));
    files_.write(folder_ + "X.mat", encode_matlab_matrix(named_.model.design));
    if (const auto& hemisphere = study_.anatomy.hemisphere)
      files_.write(folder_ + "surface", format("{} {}\n", hemisphere->subject, hemisphere->side));
    if (!named_.group) return;
    GroupDescriptor group = *named_.group;
    group.descriptions.insert(
        group.descriptions.end(),
        {"PlotFile " + absolute_path(arguments_.required(arguments_.has("--y") ? "--y" : "--table")),
         format("DesignMatFile X.mat {}", named_.slopes == Slopes::same ? "doss" : "dods"),
         format("ResidualFWHM {:f}", fwhm_)});
    files_.write(folder_ + "y.fsgd", encode_fsgd(group));
  }

  void write_page(int dof) const {
    const std::string smoothness = fwhm_ > 0 ? format(" The residuals have a FWHM of {:.1f} mm.", fwhm_) : "";
    const std::string facts = format("<p>{} subjects, {} degrees of freedom, {} points.{}</p>\n",
                                     named_.model.design.rows, dof, space_.count(), smoothness);
    files_.write(folder_ + "report.html", analysis_page(file_name_of(real_path(folder_)),
                                                        "mri_glmfit " + shell_line(arguments_.words()), facts + page_));
  }

  void write_log() const {
    const auto& hemisphere = study_.anatomy.hemisphere;
    files_.write(
        folder_ + "mri_glmfit.log",
        format("gyrus {}\ncwd {}\ncmdline mri_glmfit {}\nResidualFWHM {:f}\nSearchSpace {:f}\nanattype {}\n", version(),
               real_path("."), shell_line(arguments_.words()), fwhm_,
               hemisphere ? hemisphere->search_area(space_) : space_.total_size(), hemisphere ? "surface" : "volume"));
  }

  struct TableResults {
    std::vector<float> gamma, sig, adjusted;
  };

  const Arguments& arguments_;
  const Files& files_;
  const Study& study_;
  const NamedModel& named_;
  std::string folder_;
  SearchSpace space_;
  LocalTerms local_;
  std::vector<float> variance_;
  double fwhm_ = 0;
  std::vector<TableResults> tables_;
  std::string page_;
};

/// The reverse of shell_line.
std::vector<std::string> shell_words(std::string_view line) {
  std::vector<std::string> words;
  bool quoted = false;
  for (size_t k = 0; k < line.size(); ++k) {
    if (line[k] == ' ' && !quoted) continue;
    if (k == 0 || (line[k - 1] == ' ' && !quoted)) words.emplace_back();
    if (line[k] == '\'') {
      quoted = !quoted;
    } else {
      words.back() += line[k] == '\\' && !quoted && k + 1 < line.size() ? line[++k] : line[k];
    }
  }
  return words;
}

}  // namespace

std::string image_ending(const Arguments& arguments) {
  return std::ranges::max(image_endings, {},
                          [&](const char* ending) { return arguments.position(format("--{}", ending + 1)); });
}

void fit_into_folder(const Arguments& arguments, const Context& context, const Study& study, const NamedModel& named) {
  FolderWriter(arguments, context, study, named).write_all();
}

std::vector<std::string> names_in_folder(const std::string& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

GlmFolder::GlmFolder(const Files& files, std::string folder) : path(std::move(folder)) {
  files.decode(path + "/mri_glmfit.log", [&](std::string_view text) {
    for (const std::string& line : split(text, "\r\n")) {
      if (line.starts_with("cwd ")) working_folder = line.substr(4);
      if (line.starts_with("cmdline ")) words = shell_words(line.substr(8));
    }
    if (words.empty()) throw Error("it has no cmdline; run mri_glmfit again");
    words.erase(words.begin());
  });
}

Model GlmFolder::read_model(const Files& files, int local_regressors) const {
  Model model{files.decode(path + "/Xg.dat", decode_matrix).matrix, {}, {}};
  about(path + "/Xg.dat", [&] { return checked_condition(model); });
  if (const std::string descriptor = path + "/y.fsgd"; files.exists(descriptor)) {
    const GroupDescriptor group = files.decode(descriptor, decode_fsgd);
    const auto shared_columns = std::ssize(group.classes) + std::ssize(group.variables);
    if (model.design.columns >= shared_columns && model.design.rows == std::ssize(group.subjects))
      model.column_names =
          model_of(group, model.design.columns == shared_columns ? Slopes::same : Slopes::different).column_names;
  }
  for (const std::string& name : names_in_folder(path)) {
    const std::string stem = format("{}/{}/", path, name);
    if (!files.exists(stem + "C.dat")) continue;
    model.contrasts.push_back(read_contrast(files, name, stem + "C.dat",
                                            files.exists(stem + "gamma0.dat") ? stem + "gamma0.dat" : "",
                                            model.design.columns + local_regressors));
  }
  if (model.contrasts.empty()) throw Error("{}: it holds no contrast", path);
  return model;
}

double GlmFolder::read_fwhm(const Files& files) const {
  if (!files.exists(path + "/fwhm.dat"))
    throw Error("{}: it has no fwhm.dat; give --fwhm-override, or fit without --no-est-fwhm", path);
  return files.decode(path + "/fwhm.dat", decode_matrix).matrix(0, 0);
}

}  // namespace gyrus

#include "cli/glm_model.h"

#include <set>

#include "cli/head_sizes.h"
#include "io/fsgd_file.h"
#include "io/matrix_file.h"
#include "io/path.h"
#include "io/text_lines.h"

namespace gyrus {
namespace {

void add_stored_variables(const Arguments& arguments, const Context& context, GroupDescriptor& group) {
  for (const auto& [file, key, key_column, value_column] : group.stored_variables) {
    group.variables.push_back(key);
    for (auto& subject : group.subjects) {
      const std::string path = context.subject_folder(subject.name, arguments.text("--sd")) + "/" + file;
      subject.values.push_back(context.files.decode(path, [&](std::string_view text) {
        for (const TextLine& line : text_lines(text)) {
          if (key_column > 0 && key_column <= std::ssize(line.words) && line.words[key_column - 1] == key)
            return line.real(std::max(value_column, 1) - 1);
        }
        throw Error("no row has {} in column {}", key, key_column);
      }));
    }
  }
}

void read_descriptor(const Arguments& arguments, const Context& context, NamedModel& named) {
  const std::string path = arguments.required("--fsgd");
  const std::string method = lower_case(arguments.required("--fsgd", 1));
  if (!method.empty() && method != "dods" && method != "doss")
    throw Error("--fsgd: '{}' is neither dods nor doss", method);
  GroupDescriptor& group = named.group.emplace(context.files.decode(path, decode_fsgd));
  for (const std::string& notice : group.notices) context.warn("{}: {}", path, notice);
  add_stored_variables(arguments, context, group);
  if (arguments.has("--fsgd-rescale")) group.subtracts_means = group.divides_by_deviations = true;
  named.slopes = group.slopes.value_or(method == "doss" ? Slopes::same : Slopes::different);
  about(path, [&] {
    refuse_mixed_head_sizes(context.files, arguments.text("--sd").value_or(context.default_subjects_folder), group);
    std::set<std::string> seen;
    for (const auto& subject : group.subjects) {
      if (!seen.insert(subject.name).second && !arguments.has("--allowsubjrep") &&
          std::getenv("FSGDF_ALLOW_SUBJ_REP") == nullptr)
        throw Error("line {}: {} is listed a second time; if that is meant, give --allowsubjrep", subject.line,
                    subject.name);
    }
    if (arguments.has("--osgm")) return;
    named.model = model_of(group, named.slopes);
    const auto columns = static_cast<int>(named.model.design.columns + arguments.all("--pvr").size());
    for (size_t k = 0; k < group.contrasts.size(); ++k)
      about(format("line {}", group.contrast_lines[k]), [&] { check_contrast(group.contrasts[k], columns); });
    if (!group.contrasts.empty() && arguments.has("--C"))
      throw Error("it has contrasts of its own; leave out --C, or take them out");
  });
}

void check_design(const Arguments& arguments, const Context& context, const NamedModel& named, int first_line,
                  int frames) {
  const Matrix& design = named.model.design;
  const auto columns = static_cast<int>(design.columns + arguments.all("--pvr").size());
  const int subjects = named.group ? static_cast<int>(named.group->subjects.size()) : design.rows;
  if (frames > 0 && subjects != frames) throw Error("it has {} subjects, but the data have {}", subjects, frames);
  if (design.rows <= columns) throw Error("{} subjects are too few for a design of {} columns", design.rows, columns);
  // FreeSurfer stops at 1e4, where single precision fails.
  constexpr double doubtful = 1e4;
  constexpr double refused = 1e8;
  const double condition = about(first_line > 0 ? format("line {}", first_line) : "the matrix", [&] {
    return checked_condition(named.model, arguments.has("--illcond") ? INFINITY : refused);
  });
  if (condition > doubtful && !arguments.has("--illcond"))
    context.warn("The design's condition number is {:.1e}, so some columns are much alike; subtracting means may help",
                 condition);
}

std::string contrast_name(const std::string& path) {
  const std::string name = file_name_of(path);
  const bool has_known = std::ranges::any_of(std::array{".mat", ".mtx", ".dat", ".con"},
                                             [&](const char* ending) { return has_ending(name, ending); });
  return has_known ? without_ending(name) : name;
}

void check_names(const std::vector<Contrast>& contrasts) {
  std::set<std::string> seen;
  for (const Contrast& contrast : contrasts) {
    if (split(contrast.name, ".").empty() || contrast.name.find_first_of("/\r\n") != std::string::npos)
      throw Error("'{}' cannot name a contrast's folder; choose another name", contrast.name);
    if (!seen.insert(contrast.name).second) throw Error("two contrasts are named {}; rename one", contrast.name);
  }
}

}  // namespace

Contrast read_contrast(const Files& files, const std::string& name, const std::string& path,
                       const std::string& null_path, int columns) {
  const MatrixFile file = files.decode(path, decode_matrix);
  Contrast contrast{name, file.matrix, {}};
  if (!null_path.empty()) contrast.null_values = files.decode(null_path, decode_matrix).matrix.values;
  about(file.line > 0 ? format("{}: line {}", path, file.line) : path, [&] { check_contrast(contrast, columns); });
  return contrast;
}

NamedModel read_model(const Arguments& arguments, const Context& context, int frames) {
  if (arguments.has("--X") == (arguments.has("--fsgd") || arguments.has("--osgm")))
    throw Error("it needs one of --fsgd, --X and --osgm");
  if (arguments.has("--osgm") && arguments.has("--C")) throw Error("--osgm has its own contrast; leave out --C");
  NamedModel named;
  Model& model = named.model;
  int line = 0;
  if (arguments.has("--fsgd")) {
    read_descriptor(arguments, context, named);
    line = named.group->variables_line;
  } else if (const auto path = arguments.text("--X")) {
    MatrixFile file = context.files.decode(*path, decode_matrix);
    model = {std::move(file.matrix), {}, std::move(file.column_names)};
    line = file.line;
  }
  const auto regressors = static_cast<int>(arguments.all("--pvr").size());
  if (arguments.has("--osgm")) {
    model = {{named.group ? static_cast<int>(named.group->subjects.size()) : frames, 1, 1},
             {{"osgm", {1, 1 + regressors}, {}}},
             {"mean"}};
    model.contrasts[0].weights(0, 0) = 1;
  }
  about(arguments.text("--X").value_or(arguments.text("--fsgd").value_or("--osgm")),
        [&] { check_design(arguments, context, named, line, frames); });

  const std::vector<std::string> paths = arguments.all("--C");
  for (size_t k = 0; k < paths.size(); k += 2)
    model.contrasts.push_back(read_contrast(context.files, contrast_name(paths[k]), paths[k], paths[k + 1],
                                            model.design.columns + regressors));
  check_names(model.contrasts);
  return named;
}

}  // namespace gyrus

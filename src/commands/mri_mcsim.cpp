#include "cli/simulation.h"
#include "io/csd_file.h"
#include "io/path.h"
#include "stats/smoothing.h"

namespace gyrus::commands {
namespace {

struct Table {
  std::string path;
  NullDistribution null;
};

std::vector<double> list_of(const Arguments& arguments, const std::string& name, std::vector<double> values,
                            double most) {
  if (arguments.has(name)) values = arguments.all_numbers(name);
  std::ranges::sort(values);
  if (values.front() < 0 || values.back() > most) throw Error("{} must be between 0 and {}", name, most);
  return values;
}

/// By rising FWHM.
std::vector<Table> plan_tables(const Arguments& arguments, const Files& files, NullDistribution null) {
  std::vector<double> widths;
  for (int fwhm = 1; fwhm <= arguments.integer_in("--fwhm-max", 30, 1, 99); ++fwhm) widths.push_back(fwhm);
  null.type = "null-z";
  null.seed = seed_of(arguments, arguments.required("--base"));
  std::vector<Table> tables;
  for (const double fwhm : list_of(arguments, "--fwhm", widths, 99)) {
    for (const Tail tail : {Tail::both, Tail::positive, Tail::negative}) {
      for (const double threshold : list_of(arguments, "--thresh", {1.3, 2, 2.3, 3, 3.3, 4}, 9.9)) {
        std::tie(null.null_fwhm, null.rule.tail, null.threshold) = std::tuple(fwhm, tail, threshold);
        const std::string path = format("{}/{}/{}.csd", arguments.required("--o"), table_folder(fwhm, tail, threshold),
                                        arguments.required("--base"));
        if (files.exists(path)) throw Error("{}: it exists; choose another --o or --base", path);
        if (std::ranges::count(tables, path, &Table::path) > 0)
          throw Error("{}: two of the values round to this name", path);
        tables.push_back({path, null});
      }
    }
  }
  return tables;
}

/// All tables share their noise, which is smoothed further from one FWHM to the next.
void add_repetitions(const SearchSpace& space, int first, int count, std::vector<Table>& tables) {
  const ClusterFinder finder(space);
  Maps maps(space.device(), space.count(), count);
  draw_noise(space, tables[0].null.seed, first, maps);
  std::vector<std::vector<MapSummary>> summaries;
  for (int done = 0; const Table& table : tables) {
    if (const int steps = smoothing_steps(space, table.null.null_fwhm); steps > done) {
      smooth_in_steps(space, maps, steps - std::exchange(done, steps));
      standardise(maps);
    }
    summaries.push_back(finder.summarise(maps, table.null.rule_for_statistic()));
  }
  for (size_t k = 0; k < tables.size(); ++k) tables[k].null.add(summaries[k]);
}

void run(const Arguments& arguments, const Context& context) {
  const std::string folder = arguments.required("--o");
  arguments.required("--nreps");
  const int repetitions = arguments.integer_in("--nreps", 0, 1, most_repetitions);
  const HemisphereFiles where(context, arguments.required("--surf"), arguments.required("--surf", 1),
                              arguments.text("--sd"));
  const Hemisphere hemisphere(context.files, where, arguments.text("--surfname").value_or("white"));
  const Anatomy anatomy{hemisphere, vertex_grid(hemisphere.vertex_count())};
  std::vector<u8> mask;
  if (const auto path = arguments.text("--mask")) {
    mask = anatomy.read_mask(context.files, *path);
  } else if (!arguments.has("--no-label")) {
    mask = where.read_mask(context.files, arguments.text("--label").value_or("cortex"), hemisphere.vertex_count());
  }
  SearchSpace space = hemisphere.space(context.device(), mask);
  if (space.count() == 0) throw Error("the mask is empty");
  if (arguments.has("--avgvtxarea")) std::ranges::fill(space.sizes, static_cast<float>(space.vertex_area));
  std::vector<Table> tables = plan_tables(arguments, context.files, null_header(anatomy, space, Touching::by_faces));
  warn_of_gaussian_null(context);

  std::string steps;
  for (size_t k = 0; k < tables.size(); ++k) {
    make_folders(folder_of(tables[k].path));
    const double fwhm = tables[k].null.null_fwhm;
    if (k == 0 || fwhm != tables[k - 1].null.null_fwhm)
      steps += format("{:5.1f} {:4}\n", fwhm, smoothing_steps(space, fwhm));
  }
  context.files.write(folder + "/fwhm2niters.dat", steps);
  anatomy.write(context.files, folder + "/mask.mgh", space.spread(std::vector<float>(space.count(), 1)));
  const Runs batches{repetitions, gaussian_fields(space, {}, repetitions).batch};
  run_with_checkpoints(
      context, folder, repetitions,
      [&](const auto& tell) {
        for (int batch = 0; batch < batches.count(); tell(batches.end(batch++)))
          add_repetitions(space, batches.begin(batch), batches.end(batch) - batches.begin(batch), tables);
      },
      [&] {
        for (const Table& table : tables) context.files.write(table.path, encode_csd(table.null));
      });
  if (const auto path = arguments.text("--done")) context.files.write(*path, "0\n");
}

}  // namespace

Command mri_mcsim() {
  return {
      .name = "mri_mcsim",
      .about =
          "Makes the tables of smoothed Gaussian noise that mri_glmfit-sim --cache reads.\n\n"
          "For those, give --o ROOT/SUBJECT/HEMI/LABEL --base mc-z, and then --cache-dir ROOT.",
      .syntax = {.options = {option("--o", "FOLDER", "For the tables"), option("--base", "NAME", "Their name"),
                             option("--surf|--surface", "SUBJECT HEMI", "Where"),
                             option("--surfname", "NAME", "The surface (white)"),
                             option("--nreps", "N", "The repetitions"), option("--label", "LABEL", "The mask (cortex)"),
                             option("--mask", "FILE", "The mask as an image"), flag("--no-label", "No mask"),
                             option("--fwhm", "MM...", "The widths (1 to 30)"),
                             option("--fwhm-max", "MM", "The last of those (30)"),
                             option("--thresh", "SIG...", "The thresholds (1.3 2 2.3 3 3.3 4)"),
                             flag("--avgvtxarea", "Give every vertex the mean area"),
                             option("--seed", "N", "For the random draws (from the name)"),
                             option("--done", "FILE", "Make this file at the end"),
                             option("--sd", "FOLDER", "The subjects folder (SUBJECTS_DIR)"),
                             no_effect("--log", "FILE")},
                 .ignore_case = true},
      .run = run};
}

}  // namespace gyrus::commands

#include "cohort/cohort.h"

#include "cohort/commands.h"
#include "io/path.h"

namespace gyrus {
namespace {

/// As pandas, R and spreadsheets read it back. A spreadsheet would run a cell that starts like a formula.
std::string text_cell(std::string text) {
  if (text.empty()) return "n/a";
  if (std::string_view("=+-@").find(text[0]) != std::string_view::npos) text.insert(0, "'");
  return text.find_first_of("\t\r\n\"") == std::string::npos ? text : "\"" + replace_all(text, "\"", "\"\"") + "\"";
}

std::string number_cell(std::optional<double> value) { return value ? format("{:.9g}", *value) : "n/a"; }

void write_tables(const Files& files, const std::string& folder, const std::vector<Member>& members) {
  std::string volumes = "participant_id\tsession_id\tstructure\tvolume_mm3\n";
  std::string thickness = "participant_id\tsession_id\themisphere\tregion\tthickness_mm\tarea_mm2\tvolume_mm3\n";
  std::string quality = "participant_id\tsession_id\tcheck\tvalue\tlow\thigh\tpassed\n";
  for (const auto& [session, figures] : members) {
    const auto add = [&, who = text_cell(session.participant) + "\t" + text_cell(session.session)](
                         std::string& table, const std::vector<std::string>& cells) {
      table += format("{}\t{}\n", who, join(cells, "\t"));
    };
    for (const auto* list : {&figures.totals, &figures.structures}) {
      for (const auto& volume : *list) add(volumes, {text_cell(volume.name), number_cell(volume.mm3)});
    }
    for (const auto& region : figures.regions) {
      add(thickness, {region.hemisphere, text_cell(region.name), number_cell(region.thickness_mm),
                      number_cell(region.area_mm2), number_cell(region.volume_mm3)});
    }
    for (const auto& check : figures.checks) {
      add(quality, {text_cell(check.name), number_cell(check.value), number_cell(check.low), number_cell(check.high),
                    check.passed ? "true" : "false"});
    }
  }
  files.write(folder + "/volumes.tsv", std::move(volumes));
  files.write(folder + "/thickness.tsv", std::move(thickness));
  files.write(folder + "/quality.tsv", std::move(quality));
}

SubjectFigures figures_if_finished(const Files& files, const std::string& folder) {
  if (!files.exists(folder)) throw Error("it has not been reconstructed");
  if (files.exists(folder + "/scripts/recon-all.error")) throw Error("its last run failed; see scripts/recon-all.log");
  SubjectFigures figures = read_subject_figures(files, folder);
  if (figures.structures.empty() || figures.regions.empty()) throw Error("its reconstruction is not finished");
  return figures;
}

void run(const Arguments& arguments, const Context& context) {
  const std::string folder = context.subjects_folder(arguments.text("-sd"));
  std::vector<Session> subjects = find_subjects(folder);
  if (const auto& names = arguments.positionals(); !names.empty()) {
    for (const std::string& name : names) context.subject_folder(name, folder);
    std::erase_if(subjects, [&](const Session& found) {
      return std::ranges::none_of(
          names, [&](const std::string& name) { return name == found.subject() || name == found.subject() + "/"; });
    });
  }
  write_cohort(context, folder, read_cohort(context, folder, subjects));
}

}  // namespace

Cohort read_cohort(const Context& context, const std::string& subjects_folder, const std::vector<Session>& sessions) {
  Cohort cohort;
  for (Session session : sessions) {
    try {
      SubjectFigures figures = figures_if_finished(context.files, subjects_folder + "/" + session.subject());
      cohort.finished.push_back({session, std::move(figures)});
    } catch (const Error& error) {
      context.warn("{} is left out: {}", session.subject(), error.what());
      session.problem = error.what();
      cohort.unfinished.push_back(session);
    }
  }
  if (cohort.finished.empty()) throw Error("{}: it holds no finished subject; reconstruct them first", subjects_folder);
  return cohort;
}

std::string write_cohort(const Context& context, const std::string& subjects_folder, const Cohort& cohort) {
  std::string folder = subjects_folder + "/group";
  make_folders(folder);
  write_tables(context.files, folder, cohort.finished);
  context.files.write(folder + "/" + report_name, cohort_page(cohort));
  context.print("Subjects: {}. Their tables are in {}; open {} there to check them.", cohort.finished.size(), folder,
                report_name);
  return folder;
}

Command cohort_command() {
  return {.name = "cohort",
          .about =
              "Writes the tables and the page of a subjects folder into its folder group.\n\n"
              "It takes all subjects unless some are named. For BIDS data, gyrus bids does this too.",
          .syntax = {.positionals = "[SUBJECT...]",
                     .options = {option("-sd", "FOLDER", "The subjects folder (SUBJECTS_DIR)")}},
          .run = run,
          .computes = false,
          .has_own_name = false};
}

}  // namespace gyrus

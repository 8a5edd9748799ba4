// The tables and the page of many subjects. They go into the folder `group` of the subjects folder.
#pragma once

#include "cli/command.h"
#include "cohort/sessions.h"
#include "report/subject_figures.h"

namespace gyrus {

struct Member {
  Session session;
  SubjectFigures figures;
};

struct Cohort {
  std::vector<Member> finished;
  /// Each with its `problem`.
  std::vector<Session> unfinished;
};

/// Warns of the unfinished, and throws if all are.
Cohort read_cohort(const Context& context, const std::string& subjects_folder, const std::vector<Session>& sessions);

/// Returns the folder.
std::string write_cohort(const Context& context, const std::string& subjects_folder, const Cohort& cohort);

std::string cohort_page(const Cohort& cohort);

}  // namespace gyrus

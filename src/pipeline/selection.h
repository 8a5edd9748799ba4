// Which steps recon-all's flags ask for.
#pragma once

#include "pipeline/journal.h"

namespace gyrus {

/// The flags of the groups of stages, and -STAGE and -noSTAGE for each of `stages`.
std::vector<Option> selection_options(const Stages& stages);

/// lh or rh, or empty for both.
std::string chosen_hemisphere(const Arguments& arguments);

/// `imports`, then those of `table` that the flags ask for, then the closing steps that these call for. Throws if
/// an input is neither made nor there.
std::vector<Step> chosen_steps(const Arguments& arguments, const Context& context, const std::string& subject_folder,
                               std::vector<Step> imports, const std::vector<Step>& table);

/// The flags of the steps in `table` that did not run, though this run or an edit has changed their inputs.
std::vector<std::string> outdated_stages(const std::vector<Step>& table, const std::vector<Step>& done,
                                         Journal& journal, const Files& files);

}  // namespace gyrus

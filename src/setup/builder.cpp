#include "setup/builder.h"

#include <algorithm>

#include "io/path.h"

namespace gyrus::setup {

Builder::Builder(const Machine& machine) : toolkit_(*machine.toolkit) {
  const bool is_told = !first_match(standing_nvcc_flags(), "-ccbin|--compiler-bindir").empty();
  if (!is_told && !machine.host_compilers.empty()) host_compiler_ = machine.host_compilers.front().path;
  if (machine.driver.works() && !machine.driver.cards.empty()) {
    const Version& card = machine.driver.cards.front().capability;
    architecture_ = (toolkit_.newest_card.known() ? std::min(card, toolkit_.newest_card) : card).architecture();
  }
  const auto put_first = [&](const std::string& name, const std::string& folder) {
    settings_.push_back(format("{}={}", name, join(split(folder + ":" + variable(name), ":"), ":")));
  };
  put_first("PATH", folder_of(toolkit_.nvcc));
  put_first("LD_LIBRARY_PATH", toolkit_.library_folder());
  put_first("LIBRARY_PATH", toolkit_.library_folder());
  for (const std::string& name : toolkit_variables) settings_.push_back(format("{}={}", name, toolkit_.root));
  settings_.push_back("CUDACXX=" + toolkit_.nvcc);
  if (!host_compiler_.empty()) settings_.push_back("CUDAHOSTCXX=" + host_compiler_);
  // For telling_line.
  settings_.emplace_back("LC_ALL=C");
}

ProcessResult Builder::run(const std::vector<std::string>& words) const {
  return run_process(words, settings_).value_or(ProcessResult{127, words.front() + " cannot be started; install it"});
}

std::string telling_line(const ProcessResult& result) {
  const auto error = first_match(result.output, "^.*(error|Error|fatal|cannot find|undefined reference).*$");
  const auto lines = split(result.output, "\r\n");
  if (error.empty() && lines.empty()) return format("exit status {}", result.status);
  return join(split(error.empty() ? lines.back() : error[0]), " ");
}

}  // namespace gyrus::setup

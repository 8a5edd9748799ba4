#include <nlohmann/json.hpp>

#include "setup/commands.h"
#include "setup/findings.h"

namespace gyrus::setup {
namespace {

using Json = nlohmann::ordered_json;

std::string system_of(const FileTree& tree) {
  return tree.is_windows() ? "Windows" : tree.is_wsl() ? "WSL 2" : "Linux";
}

/// The newest CUDA that the driver supports in full, which is the number that nvidia-smi shows.
Version newest_cuda(const Driver& driver) {
  if (driver.answer && driver.answer->newest_cuda.known()) return driver.answer->newest_cuda;
  Version newest;
  for (const Release& release : releases()) {
    if (driver.fit(release.toolkit) == DriverFit::full) newest = release.toolkit;
  }
  return newest;
}

std::string name_of(Stops stops) {
  return stops == Stops::twins ? "twins" : stops == Stops::compiling ? "compiling" : "nothing";
}

std::string verdict_of(Stops stops) {
  return stops == Stops::twins ? "twins-cannot-run" : stops == Stops::compiling ? "cannot-compile" : "ready";
}

std::string fit_of(const Driver& driver, const Toolkit& toolkit) {
  const DriverFit fit = driver.fit(toolkit.version);
  if (fit == DriverFit::too_old) return "too new for the driver";
  for (const Card& card : driver.cards) {
    if (!toolkit.compiles_for(card))
      return card.capability < toolkit.oldest_card ? "too new for the card" : "too old for the card";
  }
  return fit == DriverFit::full ? "fits" : fit == DriverFit::machine_code_only ? "fits, except for its PTX" : "";
}

std::string json_report(const Machine& machine, const Findings& findings, Stops worst) {
  const auto text = [](const std::string& value) { return value.empty() ? Json() : Json(value); };
  const auto path = [&](const std::string& value) { return text(machine.tree.shown(value)); };
  const Driver& driver = machine.driver;
  Json report{{"verdict", verdict_of(worst)}, {"system", system_of(machine.tree)}};
  report["driver"] = {{"version", text(driver.version.text())},
                      {"newest_cuda", text(newest_cuda(driver).text())},
                      {"library", path(driver.library_file)},
                      {"status", driver.answer ? Json(driver.status()) : Json()}};
  for (const char* list : {"cards", "toolkits", "host_compilers", "findings"}) report[list] = Json::array();
  for (const Card& card : driver.cards)
    report["cards"].push_back({{"name", card.name}, {"capability", text(card.capability.text())}});
  for (const Toolkit& toolkit : machine.toolkits) {
    report["toolkits"].push_back({{"version", text(toolkit.version.text())},
                                  {"root", path(toolkit.root)},
                                  {"kind", toolkit.kind},
                                  {"nvcc", path(toolkit.nvcc)},
                                  {"runtime", path(toolkit.runtime_library)},
                                  {"fit", text(fit_of(driver, toolkit))},
                                  {"chosen", machine.toolkit && machine.toolkit->root == toolkit.root}});
  }
  for (const HostCompiler& compiler : machine.host_compilers)
    report["host_compilers"].push_back(
        {{"family", compiler.family}, {"version", text(compiler.version.text())}, {"path", path(compiler.path)}});
  for (const Finding& finding : findings) {
    report["findings"].push_back({{"id", finding.id},
                                  {"stops", name_of(finding.stops)},
                                  {"symptom", finding.symptom},
                                  {"cause", finding.cause},
                                  {"fix", finding.fix}});
  }
  report["library_path"] = variable_entries("LD_LIBRARY_PATH");
  report["twins"] = nullptr;
  if (const auto& twins = machine.twins)
    report["twins"] = {{"cuda", Version::of_cuda(twins->runtime).text()},
                       {"architectures", twins->architectures},
                       {"ptx", twins->has_ptx}};
  return report.dump(2, ' ', false, Json::error_handler_t::replace);
}

void print_inventory(const Machine& machine, const Context& context) {
  const auto row = [&](const std::string& label, std::vector<std::string> parts) {
    std::erase(parts, "");
    context.print("{:<14} {}", label, parts.empty() ? "none found" : join(parts, ", "));
  };
  const auto labelled = [](const std::string& label, const Version& version) {
    return version.known() ? label + version.text() : "";
  };
  const FileTree& tree = machine.tree;
  const Driver& driver = machine.driver;
  row("System", {system_of(tree), tree.is_this_machine() ? "" : "judged by its files alone"});
  if (driver.cards.empty())
    row("Card", {driver.is_windows && driver.version.known() ? "not told by Windows's files" : ""});
  for (const Card& card : driver.cards) row("Card", {card.name, labelled("compute capability ", card.capability)});
  row("Driver",
      {driver.version.text(), labelled("for CUDA up to ", newest_cuda(driver)), driver.works() ? "starts" : ""});
  row("Its library", {tree.shown(driver.library_file)});
  if (machine.toolkits.empty()) row("Toolkit", {});
  for (const Toolkit& toolkit : machine.toolkits) {
    row(machine.toolkit && machine.toolkit->root == toolkit.root ? "Chosen toolkit" : "Toolkit",
        {toolkit.version.text(), tree.shown(toolkit.root), toolkit.kind, toolkit.nvcc.empty() ? "no nvcc" : "",
         fit_of(driver, toolkit)});
  }
  if (machine.host_compilers.empty()) row("Host compiler", {});
  for (const HostCompiler& compiler : machine.host_compilers) {
    row(&compiler == machine.host_compilers.data() ? "Host compiler" : "Other compiler",
        {compiler.family + labelled(" ", compiler.version), tree.shown(compiler.path)});
  }
  if (!tree.is_windows() && !variable("LD_LIBRARY_PATH").empty()) row("Library path", {variable("LD_LIBRARY_PATH")});
  std::vector<std::string> twins;
  if (machine.twins) {
    twins.push_back("CUDA " + Version::of_cuda(machine.twins->runtime).text());
    for (const int architecture : machine.twins->architectures) twins.push_back(format("sm_{}", architecture));
    if (machine.twins->has_ptx) twins.emplace_back("PTX for later cards");
  }
  row("Twins", twins);
}

void run(const Arguments& arguments, const Context& context) {
  const Machine machine(arguments.text("--root"), arguments.text("--cuda"));
  Findings findings;
  for (const auto judge : {judge_driver, judge_twins, judge_toolkit})
    std::ranges::move(judge(machine), std::back_inserter(findings));
  std::ranges::stable_sort(findings, std::greater{}, &Finding::stops);
  const Stops worst = findings.empty() ? Stops::nothing : findings.front().stops;

  if (arguments.has("--json")) {
    context.print("{}", json_report(machine, findings, worst));
  } else {
    print_inventory(machine, context);
    for (const Finding& finding : findings) {
      context.print("\n{} {}.\n  Shows as: {}\n  Fix: {}",
                    finding.stops == Stops::nothing ? "Warning:" : "Problem:", finding.cause, finding.symptom,
                    finding.fix);
    }
    context.print("\n{}", worst == Stops::twins ? "The twins cannot run here. The programs without _cuda can."
                          : worst == Stops::compiling
                              ? "The twins can run, but the toolkit cannot build programs for this machine."
                              : "Ready: the twins can run here.");
  }
  if (worst != Stops::nothing) throw ExitStatus{static_cast<int>(worst)};
}

}  // namespace

Command doctor_command() {
  return {
      .name = "doctor",
      .about =
          "Checks the card, the driver and the CUDA toolkits, and tells how to mend what does not fit.\n\n"
          "The exit status is 0 if all is ready, 2 if the twins can run but the toolkit cannot build programs for\n"
          "this machine, and 3 if the twins cannot run.",
      .syntax =
          {.options = {flag("--json", "Print the report as JSON"),
                       option("--root", "DIR",
                              "Examine the file tree in DIR, where PATH and the like then point; nothing in it is run"),
                       toolkit_option()}},
      .run = run,
      .computes = false,
      .has_own_name = false};
}

}  // namespace gyrus::setup

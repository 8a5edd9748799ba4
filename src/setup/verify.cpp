#include <filesystem>

#include "cli/installation.h"
#include "compute/allowed_threads.h"
#include "io/path.h"
#include "setup/commands.h"
#include "setup/findings.h"
#include "setup/samples.h"

namespace gyrus::setup {
namespace {

/// Steps of which each needs the one before: after a failure, the rest are listed with the reason.
class Chain {
 public:
  explicit Chain(Outcomes& outcomes) : outcomes_(outcomes) {}

  /// The first reason stays.
  void stop(const std::string& reason) {
    if (reason_.empty()) reason_ = reason;
  }

  /// What a successful `action` prints is the step's detail.
  template <class Action>
  void step(const std::string& name, const Action& action) {
    if (!reason_.empty()) return outcomes_.add(Outcome::not_tried, name, reason_);
    const ProcessResult result = action();
    if (result.status == 0) return outcomes_.add(Outcome::passed, name, join(split(result.output), " "));
    outcomes_.add(Outcome::failed, name, telling_line(result));
    stop("an earlier step failed");
  }

 private:
  Outcomes& outcomes_;
  std::string reason_;
};

/// Empty if there is a GPU to run on.
std::string why_no_gpu(const Machine& machine) {
  const Findings findings = judge_driver(machine);
  return findings.empty() ? "" : findings.front().cause;
}

/// The library's file name, or empty. Wheels lack the plain libcublas.so.
std::string cublas_of(const FileTree& tree, const Toolkit& toolkit) {
  if (!tree.exists(toolkit.header_folder + "/cublas_v2.h")) return "";
  return file_name_of(tree.find_first(toolkit.library_folder(), {"libcublas.so*"}));
}

ProcessResult run_nvcc(const Builder& builder, Paths words) {
  words.insert(words.begin(), builder.toolkit().nvcc);
  if (!builder.host_compiler().empty()) words.insert(words.end(), {"-ccbin", builder.host_compiler()});
  if (builder.architecture() != 0) words.push_back(format("-arch=sm_{}", builder.architecture()));
  if (builder.toolkit().version.part(0) < 11) words.emplace_back("-std=c++11");
  ProcessResult result = builder.run(words);
  if (result.status == 0) result.output.clear();
  return result;
}

void try_product(const Machine& machine, const std::optional<Builder>& builder, Outcomes& outcomes) {
  // nvcc hands its paths to a shell, so it gets none but this plain one.
  const TemporaryFolder folder;
  std::filesystem::copy(installed_path("include/gyrus"), folder.path() + "/gyrus",
                        std::filesystem::copy_options::recursive);
  const std::string program = folder.path() + "/verify";
  std::filesystem::copy(data_file("cuda/verify.cu"), program + ".cu");
  const std::string cublas = builder ? cublas_of(machine.tree, builder->toolkit()) : "";

  Chain chain(outcomes);
  if (!builder) chain.stop("no toolkit with nvcc was found");
  chain.step("Compile a matrix product", [&] {
    return run_nvcc(
        *builder, {"-O2", format("-DWITH_CUBLAS={:d}", !cublas.empty()), "-c", program + ".cu", "-o", program + ".o"});
  });
  chain.step("Link it", [&] {
    Paths words{program + ".o", "-o", program};
    if (!cublas.empty()) words.push_back("-l:" + cublas);
    return run_nvcc(*builder, words);
  });
  const auto run_part = [&](const std::string& name, const std::string& part) {
    chain.step(name, [&] { return builder->run({program, part}); });
  };
  run_part("Start it", "start");
  chain.stop(why_no_gpu(machine));
  run_part("Run it, and check it against the CPU", "cpu");
  run_part("Bandwidth", "bandwidth");
  run_part("Speed", "speed");
  if (cublas.empty()) chain.stop("this toolkit lacks cuBLAS");
  run_part("Check it against cuBLAS", "cublas");
}

void run(const Arguments& arguments, const Context& context) {
  if (arguments.has("--copy-to") && !arguments.has("--samples")) throw Error("--copy-to needs --samples");
  const Machine machine({}, arguments.text("--cuda"));
  std::optional<Samples> samples;
  if (const auto source = arguments.text("--samples")) {
    const std::string home = variable("HOME").empty() ? "." : variable("HOME");
    samples = copy_samples(*source, arguments.text("--copy-to").value_or(home + "/gyrus-samples"));
  }
  std::optional<Builder> builder;
  if (machine.toolkit && !machine.toolkit->nvcc.empty()) {
    builder.emplace(machine);
    context.print("CUDA {} in {}\n", machine.toolkit->version.text(), machine.toolkit->root);
  }

  Outcomes outcomes(context);
  try_product(machine, builder, outcomes);
  const bool has_gaps = outcomes.count(Outcome::failed) + outcomes.count(Outcome::not_tried) > 0;
  if (samples) context.print("\nThe samples are in {}, where each gets a verify.log\n", samples->folder);
  if (samples && builder) {
    try_samples(*samples, *builder, arguments.integer_in("--threads", allowed_threads(), 1, 4096), why_no_gpu(machine),
                outcomes);
  } else if (samples) {
    outcomes.add(Outcome::not_tried, format("{} samples", samples->paths.size()), "no toolkit with nvcc was found");
  }
  const int failed = outcomes.count(Outcome::failed);
  const int not_tried = outcomes.count(Outcome::not_tried);
  context.print("\n{} passed, {} failed, {} not tried.{}", outcomes.count(Outcome::passed), failed, not_tried,
                has_gaps ? " gyrus doctor tells what this machine lacks." : "");
  if (failed + not_tried > 0) throw ExitStatus{failed > 0 ? 2 : 3};
}

}  // namespace

Command verify_command() {
  return {.name = "verify",
          .about =
              "Compiles and runs a matrix product with a CUDA toolkit, checks it, and measures the GPU.\n\n"
              "The exit status is 0 if every step passed, 2 if one failed, and 3 if some could not be tried.",
          .syntax = {.options = {toolkit_option(),
                                 option("--samples", "DIR", "Also copy, build and run NVIDIA's samples from DIR"),
                                 option("--copy-to", "DIR",
                                        "Where their copy goes; files already there stay (~/gyrus-samples)")}},
          .run = run,
          .computes = false,
          .has_own_name = false};
}

}  // namespace gyrus::setup

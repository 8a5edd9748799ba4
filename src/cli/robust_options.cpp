#include "cli/robust_options.h"

#include "io/text_lines.h"

namespace gyrus {
namespace {

RegistrationCost cost_named(const std::string& name) {
  using enum RegistrationCost;
  // ECC is 2 - 2 / NMI, so the two have one optimum.
  const std::map<std::string, RegistrationCost> costs{{"rob", robust},
                                                      {"robent", robust},
                                                      {"ls", least_squares},
                                                      {"scr", correlation_ratio},
                                                      {"mi", mutual_information},
                                                      {"nmi", normalized_mutual_information},
                                                      {"ecc", normalized_mutual_information},
                                                      {"ncc", correlation}};
  const auto found = costs.find(lower_case(name));
  if (found == costs.end())
    throw Error("--cost {} is not supported; use ROB, LS, ROBENT, MI, NMI, ECC, NCC or SCR", name);
  return found->second;
}

}  // namespace

std::vector<Option> with_robust_options(std::vector<Option> own) {
  own.insert(own.end(),
             {option("--sat", "X", "The outlier threshold, in robust standard deviations; 4.685 is usual"),
              flag("--satit", "Find the least threshold at which --wlimit holds"),
              option("--wlimit", "SHARE", "The share of outliers that --satit allows (0.16)"),
              flag("--iscale", "Also fit an intensity factor"), flag("--affine", "Fit 12 parameters rather than 6"),
              flag("--transonly", "Fit a translation only"),
              option("--cost", "NAME", "ROB (the default), LS, or across contrasts ROBENT, MI, NMI, ECC, NCC or SCR"),
              flag("--leastsquares", "The same as --cost LS"), flag("--vox2vox", "Write LTAs from voxel to voxel"),
              option("--highit", "N", "Iterations at the finest level, each of up to four steps (5)"),
              no_effect("--subsample", "N"), no_effect("--floattype"), no_effect("--doubleprec"),
              no_effect("--verbose", "LEVEL"), no_effect("--debug")});
  return own;
}

RobustSettings robust_settings(const Arguments& arguments) {
  if (arguments.has("--affine") && arguments.has("--transonly"))
    throw Error("--affine and --transonly exclude each other");
  RobustSettings settings;
  settings.cost = cost_named(arguments.has("--leastsquares") ? "ls" : arguments.text("--cost").value_or("rob"));
  settings.on_entropy = lower_case(arguments.text("--cost").value_or("")) == "robent";
  if (arguments.has("--affine")) settings.freedom = Motion::affine;
  if (arguments.has("--transonly")) settings.freedom = Motion::translation;
  if (arguments.has("--sat") && !arguments.has("--satit"))
    settings.saturation = arguments.number_in("--sat", 0, 0.1, 1e6);
  settings.outlier_limit = arguments.number_in("--wlimit", 0.16, 0, 1);
  settings.fit_intensity_scale = arguments.has("--iscale") || arguments.has("--iscaleout");
  settings.finest_iterations = arguments.integer_in("--highit", 5, 0, 10000);
  return settings;
}

double read_intensity_scale(const Files& files, const std::string& path) {
  return files.decode(path, [](std::string_view text) {
    const auto lines = text_lines(text);
    if (lines.size() != 1 || !(lines[0].real(0) > 0)) throw Error("it must hold one positive number");
    return lines[0].real(0);
  });
}

void write_intensity_scale(const Files& files, const std::string& path, double scale) {
  files.write(path, format("{:.6g}\n", scale));
}

}  // namespace gyrus

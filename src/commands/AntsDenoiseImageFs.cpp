#include "cli/command.h"
#include "io/volume_file.h"
#include "segmentation/white_matter.h"

namespace gyrus::commands {
namespace {

void run(const Arguments& arguments, const Context& context) {
  const std::string path = arguments.required("-i");
  const std::string output = arguments.required("-o");
  const Volume input = read_volume(context.files, path);
  const Image<float> clean = about(path, [&] { return denoise(to_image<float>(context.device(), input)); });
  write_volume(context.files, output, to_volume(clean, input));
}

}  // namespace

Command AntsDenoiseImageFs() {
  return {.name = "AntsDenoiseImageFs",
          .about =
              "Removes noise from a skull-stripped scan by non-local means.\n\nThe name is FreeSurfer's; the filter is "
              "gyrus's own, and searches the 26 neighbours of each voxel.",
          .syntax = {.options =
                         {
                             option("-i|--input", "FILE", "The scan"),
                             option("-o|--output", "FILE", "The result"),
                             refused("--rician", "the noise is taken to be Gaussian"),
                         }},
          .run = run};
}

}  // namespace gyrus::commands

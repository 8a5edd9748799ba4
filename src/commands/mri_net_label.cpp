#include "cli/command.h"
#include "io/network_file.h"
#include "io/transform_file.h"
#include "io/volume_file.h"
#include "volume/arithmetic.h"

namespace gyrus::commands {
namespace {

void run(const Arguments& arguments, const Context& context) {
  const Volume scan = read_scan(context.files, arguments.positional(0));
  const Affined to_mni = read_transform(context.files, arguments.positional(1)).scanner_matrix;
  const Network network =
      read_network(context.files, arguments.text("--weights").value_or(data_file("network/labeller.net")));
  const NetworkLabels found = label_with_network(network, rescaled(to_image<float>(context.device(), scan), 1), to_mni,
                                                 !arguments.has("--no-mirror"));
  write_volume(context.files, arguments.positional(2), to_volume(found.labels, VoxelType::uchar, scan.scan));
  if (const auto path = arguments.text("--confidence"))
    write_volume(context.files, *path,
                 to_volume(rescaled(convert<float>(found.confidence), 1.0 / 255), VoxelType::float32, scan.scan));
}

}  // namespace

Command mri_net_label() {
  return {
      .name = "mri_net_label",
      .about =
          "Labels the structures of a T1-weighted head with a small network.\n\n"
          "SCAN is bias-corrected, with white matter near 110, with or without the skull. TRANSFORM leads to MNI305,\n"
          "as talairach.xfm does. FreeSurfer has no such command.",
      .syntax = {.positionals = "SCAN TRANSFORM OUT",
                 .options = {option("--confidence", "VOLUME", "Also write each label's probability, from 0 to 1"),
                             flag("--no-mirror", "Do not average with the mirrored scan, which halves the time"),
                             option("--weights", "FILE", "Another network than the shipped one")}},
      .run = run};
}

}  // namespace gyrus::commands

#include "cli/command.h"
#include "cli/installation.h"
#include "io/transform_file.h"
#include "io/volume_file.h"

namespace gyrus::commands {
namespace {

void run(const Arguments& arguments, const Context& context) {
  if (arguments.has("--inlta") == arguments.has("--inxfm"))
    throw Error("it needs one of --inlta and --inxfm; see --help");
  if (!arguments.has("--outlta") && !arguments.has("--outmni"))
    throw Error("it needs --outlta or --outmni; see --help");
  LinearTransform transform;
  if (const auto path = arguments.text("--inxfm")) {
    transform = context.files.decode(*path, decode_xfm);
  } else if (arguments.required("--inlta") != "identity.nofile") {
    transform = context.files.decode(arguments.required("--inlta"), decode_lta);
  }
  if (const auto path = arguments.text("--src")) {
    transform.source = read_volume(context.files, *path).geometry;
    transform.source_file = *path;
  }
  if (const auto path = arguments.text("--trg")) {
    transform.target = names_default_atlas(*path) ? Geometry{} : read_volume(context.files, *path).geometry;
    transform.target_file = *path == "default" ? "mni305.cor.mgz" : *path;
  }
  if (arguments.has("--invert")) transform = transform.inverse();
  transform.subject = arguments.text("--subject").value_or(transform.subject);
  transform.stored_in_voxels = arguments.has("--ltavox2vox");
  if (const auto path = arguments.text("--outlta")) {
    if (!transform.source || !transform.target) throw Error("an LTA needs both grids; give --src and --trg");
    context.files.write(*path, encode_lta(transform));
  }
  if (const auto path = arguments.text("--outmni")) context.files.write(*path, encode_xfm(transform.scanner_matrix));
}

}  // namespace

Command lta_convert() {
  return {
      .name = "lta_convert",
      .about = "Converts a linear transform between LTA and MNI's XFM.",
      .syntax = {.options = {option("--inlta", "FILE", "The input as an LTA, or identity.nofile"),
                             option("--inxfm|--inmni", "FILE", "The input as an XFM"),
                             option("--outlta", "FILE", "The output as an LTA"),
                             option("--outmni", "FILE", "The output as an XFM"),
                             option("--src", "VOLUME", "The source's grid"),
                             option("--trg", "VOLUME", "The target's grid, or the word default for MNI305's"),
                             option("--subject", "NAME", "The subject that the LTA names"),
                             flag("--invert", "Write the inverse"),
                             flag("--ltavox2vox", "Store the LTA from voxels to voxels"),
                             refused("--infsl|--inreg|--initk|--inniftyreg|--invox|--outfsl|--outreg|--outitk|--outvox",
                                     "only LTA and XFM files are known")},
                 .ignore_case = true,
                 .any_dashes = true},
      .run = run,
      .computes = false};
}

}  // namespace gyrus::commands

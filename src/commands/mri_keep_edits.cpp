#include "cli/command.h"
#include "io/volume_file.h"

namespace gyrus::commands {
namespace {

void run(const Arguments& arguments, const Context& context) {
  const std::string& path = arguments.positional(2);
  Volume edited = read_scan(context.files, path);
  const auto values_of = [&](int index) {
    const Volume volume = read_scan(context.files, arguments.positional(index));
    if (!volume.geometry.same_grid(edited.geometry)) {
      throw Error("{}: its voxels are not those of {}, so its edits cannot be kept; move it away, or resample it", path,
                  arguments.positional(index));
    }
    return volume.as_floats();
  };
  const std::vector<float> before = values_of(0);
  const std::vector<float> renewed = values_of(1);
  size_t edits = 0;
  size_t changes = 0;
  std::visit(
      [&]<class Value>(std::vector<Value>& values) {
        for (size_t i = 0; i < values.size(); ++i) {
          if (static_cast<float>(values[i]) != before[i]) {
            ++edits;
          } else if (renewed[i] != before[i]) {
            values[i] = static_cast<Value>(renewed[i]);
            ++changes;
          }
        }
      },
      edited.voxels);
  context.print("Kept {} edited voxels, and renewed {} others", edits, changes);
  if (changes > 0) write_volume(context.files, path, edited);
}

}  // namespace

Command mri_keep_edits() {
  return {.name = "mri_keep_edits",
          .about =
              "Renews an edited volume, but for the voxels that were edited.\n\nEDITED was made by hand from "
              "BEFORE. Where the two agree, it takes the value of RENEWED. FreeSurfer has no such command.",
          .syntax = {.positionals = "BEFORE RENEWED EDITED"},
          .run = run,
          .computes = false};
}

}  // namespace gyrus::commands

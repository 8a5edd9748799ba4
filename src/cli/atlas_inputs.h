// The options and inputs that the atlas commands share.
#pragma once

#include "cli/command.h"
#include "registration/atlas.h"
#include "volume/linear_transform.h"
#include "volume/mask.h"
#include "volume/morph.h"
#include "volume/volume.h"

namespace gyrus {

/// `own`, followed by -lh, -rh, -nocerebellum and the flags that only set FreeSurfer's logging.
std::vector<Option> with_atlas_options(std::vector<Option> own);
AtlasParts atlas_parts(const Arguments& arguments);

/// The word `default` means the shipped atlas.
std::string atlas_path(const std::string& word);
/// The commands of one process share the work of these two.
std::shared_ptr<const Gca> read_atlas(const Context& context, const std::string& word);
Atlas atlas_on_device(const Context& context, const std::string& word, const AtlasParts& parts = {});

/// Where a volume on any grid reaches `least_inside`.
Mask read_mask(const Context& context, const std::string& path, const Geometry& grid, float least_inside);

/// The atlas's own colour table, or else the shipped one.
ColourTable label_names(const Context& context, const Gca& gca);

/// A scan's way to an atlas, as given on a command line: an LTA or XFM, an M3Z, or the word `none`.
class AtlasTransform {
 public:
  AtlasTransform(const Context& context, const std::string& word);

  /// Both map voxels to voxels.
  Warp to_atlas(Device& device, const Geometry& scan, const Geometry& atlas) const;
  Warp to_scan(Device& device, const Geometry& scan, const Geometry& atlas) const;
  std::optional<Geometry> target() const { return morph_ ? morph_->atlas : linear_.target; }

 private:
  LinearTransform linear_;
  std::optional<Morph> morph_;
};

/// The value of `flag` or else, as in FreeSurfer, the output's stem with `ending` in the working folder.
std::string side_file(const Arguments& arguments, const std::string& flag, const std::string& ending);

}  // namespace gyrus

// Lists of subjects, and the way of their maps to a common target.
#pragma once

#include "cli/hemisphere_inputs.h"
#include "stats/resampling.h"

namespace gyrus {

/// Names parted by blanks, commas or line ends.
std::vector<std::string> read_name_list(const Files& files, const std::string& path);

/// The column fsid of a table; for a longitudinal one, fsid.long.fsid-base.
std::vector<std::string> read_qdec_subjects(const Files& files, const std::string& path, bool longitudinal);

/// The subject that a group's maps are carried to.
struct GroupTarget {
  HemisphereFiles files;
  Surface sphere;
  /// Empty if maps are not confined to it.
  std::vector<u8> cortex;

  GroupTarget(const Context& context, HemisphereFiles where, const std::string& sphere_name, bool only_cortex);
};

/// One subject's way to a target.
class GroupMember {
 public:
  /// Without a sphere's name it uses ?h.TARGET.sphere.reg if that is there, and otherwise ?h.sphere.reg.
  GroupMember(const Context& context, const HemisphereFiles& where, const GroupTarget& target,
              const std::optional<std::string>& sphere_name = {}, bool uses_every_source = true);

  /// Whole frames, zero outside its own cortex if the target is confined to one.
  std::vector<float> read(const std::string& path) const;
  std::vector<float> carry(std::span<const float> frames, bool keeps_total) const;

  const std::vector<u8>& cortex() const { return cortex_; }
  size_t vertex_count() const { return sphere_.size(); }

 private:
  const Files& files_;
  const GroupTarget& target_;
  std::vector<Vec3> sphere_;
  std::vector<u8> cortex_;
  SphereResampler resampler_;
};

/// Whether a measure such as area adds up over vertices.
bool is_additive_measure(const std::string& name);

}  // namespace gyrus

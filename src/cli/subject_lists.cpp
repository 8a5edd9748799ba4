#include "cli/subject_lists.h"

#include "cli/surface_inputs.h"
#include "io/text_table.h"

namespace gyrus {
namespace {

std::vector<Vec3> registered_sphere(const Context& context, const HemisphereFiles& where, const std::string& target,
                                    const std::optional<std::string>& name) {
  const std::string own = target + ".sphere.reg";
  const bool has_own = !target.starts_with("fsaverage") && context.files.exists(where.surf(own));
  return read_registered(context, where.folder, where.side, name.value_or(has_own ? own : "sphere.reg"))
      .sphere.vertices;
}

}  // namespace

std::vector<std::string> read_name_list(const Files& files, const std::string& path) {
  return files.decode(path, [](std::string_view text) {
    std::vector<std::string> names;
    for (const TextLine& line : TextRows(replace_all(replace_all(text, ",", " "), ";", " "), ' ').rows)
      names.insert(names.end(), line.words.begin(), line.words.end());
    if (names.empty()) throw Error("it lists nothing");
    return names;
  });
}

std::vector<std::string> read_qdec_subjects(const Files& files, const std::string& path, bool longitudinal) {
  return files.decode(path, [&](std::string_view text) {
    const TextTable table(text);
    const auto cell = [&](const TextLine& row, const char* name) {
      const auto column = table.find_column(name);
      if (!column) throw Error("it has no column {}", name);
      if (row.words[*column].empty()) throw Error("line {}: {} is missing", row.number, name);
      return row.words[*column];
    };
    std::vector<std::string> names;
    for (const TextLine& row : table.rows)
      names.push_back(cell(row, "fsid") + (longitudinal ? ".long." + cell(row, "fsid-base") : ""));
    return names;
  });
}

GroupTarget::GroupTarget(const Context& context, HemisphereFiles where, const std::string& sphere_name,
                         bool only_cortex)
    : files(std::move(where)), sphere(read_registered(context, files.folder, files.side, sphere_name).sphere) {
  if (only_cortex) cortex = files.read_mask(context.files, "cortex", sphere.vertices.size());
}

GroupMember::GroupMember(const Context& context, const HemisphereFiles& where, const GroupTarget& target,
                         const std::optional<std::string>& sphere_name, bool uses_every_source)
    : files_(context.files),
      target_(target),
      sphere_(registered_sphere(context, where, target.files.subject, sphere_name)),
      resampler_(context.device(), sphere_, target.sphere.vertices, uses_every_source) {
  if (target.cortex.empty()) return;
  if (files_.exists(where.label("cortex"))) {
    cortex_ = where.read_mask(files_, "cortex", sphere_.size());
  } else {
    context.warn("{} is missing, so only the target's cortex label applies", where.label("cortex"));
  }
}

std::vector<float> GroupMember::read(const std::string& path) const {
  Volume maps = read_maps(files_, path, sphere_.size());
  zero_outside(cortex_, floats_of(maps));
  return std::move(floats_of(maps));
}

std::vector<float> GroupMember::carry(std::span<const float> frames, bool keeps_total) const {
  std::vector<float> carried = resampler_(frames, keeps_total);
  zero_outside(target_.cortex, carried);
  return carried;
}

bool is_additive_measure(const std::string& name) {
  return name == "area" || name.starts_with("area.") || name == "volume";
}

}  // namespace gyrus

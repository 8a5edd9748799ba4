#include "io/transform_file.h"

#include "io/geometry_fields.h"
#include "io/path.h"
#include "io/text_lines.h"

namespace gyrus {
namespace {

enum LtaType : u8 { voxel_to_voxel = 0, scanner_to_scanner = 1, register_dat = 14 };

using Lines = std::vector<TextLine>;

Lines::const_iterator find_line(const Lines& lines, std::string_view key) {
  return std::ranges::find_if(lines, [&](const TextLine& line) { return lower_case(line.words[0]) == key; });
}

Lines::const_iterator require_line(const Lines& lines, std::string_view key, std::string_view kind) {
  const auto found = find_line(lines, key);
  if (found == lines.end()) throw Error("it has no '{}' line, so it is not an {} file", key, kind);
  return found;
}

/// The first twelve numbers from `line` on, however they are spread over lines.
Affined read_matrix(Lines::const_iterator line, Lines::const_iterator end, size_t first_word) {
  Affined matrix;
  size_t word = first_word;
  for (int k = 0; k < 12; ++k) {
    for (; line != end && word == line->words.size(); ++line) word = 0;
    if (line == end) throw Error("its matrix has only {} numbers", k);
    matrix.column(k % 4)[k / 4] = line->real(word++);
  }
  if (!std::isnormal(matrix.determinant())) throw Error("its matrix is singular");
  return matrix;
}

VolumeInfo volume_info_after(std::string_view text, std::string_view title) {
  const size_t start = lower_case(text).find(title);
  if (start == std::string::npos) return {};
  const std::string block = replace_all(text.substr(start), "\r", "\n");
  ByteReader reader(block);
  reader.read_line();
  return read_volume_info(reader);
}

std::string matrix_row(const Affined& m, int row) {
  return format("{:.15e} {:.15e} {:.15e} {:.15e}", m.x[row], m.y[row], m.z[row], m.offset[row]);
}

}  // namespace

std::string encode_lta(const LinearTransform& transform) {
  const bool in_voxels = transform.stored_in_voxels && transform.source && transform.target;
  const Affined matrix =
      in_voxels ? transform.voxel_matrix(*transform.source, *transform.target) : transform.scanner_matrix;
  return format(
      "# transform file\n# created by gyrus\n\ntype      = {}\nnxforms   = 1\nmean      = 0.0000 0.0000 0.0000\nsigma  "
      "   = 1.0000\n"
      "1 4 4\n{}\n{}\n{}\n{:.15e} {:.15e} {:.15e} {:.15e}\nsrc volume info\n{}dst volume info\n{}{}fscale 0.150000\n",
      in_voxels ? "0 # LINEAR_VOX_TO_VOX" : "1 # LINEAR_RAS_TO_RAS", matrix_row(matrix, 0), matrix_row(matrix, 1),
      matrix_row(matrix, 2), 0.0, 0.0, 0.0, 1.0, volume_info_text({transform.source, transform.source_file}),
      volume_info_text({transform.target, transform.target_file}),
      transform.subject.empty() ? "" : "subject " + transform.subject + "\n");
}

std::string encode_xfm(const Affined& matrix) {
  const Affined& m = matrix;
  const auto row = [&](int k) { return format("{:.9f} {:.9f} {:.9f} {:.9f}", m.x[k], m.y[k], m.z[k], m.offset[k]); };
  return format("MNI Transform File\n% created by gyrus\n\nTransform_Type = Linear;\nLinear_Transform =\n{}\n{}\n{};\n",
                row(0), row(1), row(2));
}

LinearTransform decode_lta(std::string_view text) {
  const Lines lines = text_lines(replace_all(text, "=", " "));
  const int type = require_line(lines, "type", "LTA")->integer(1);
  if (const int count = require_line(lines, "nxforms", "LTA")->integer(1); count != 1)
    throw Error("it holds {} transforms; give a file with one", count);
  const Affined matrix = read_matrix(require_line(lines, "1", "LTA"), lines.end(), 3);
  const VolumeInfo source = volume_info_after(text, "src volume info");
  const VolumeInfo target = volume_info_after(text, "dst volume info");
  const auto subject = find_line(lines, "subject");
  LinearTransform transform{matrix,
                            source.geometry,
                            target.geometry,
                            source.file,
                            target.file,
                            subject != lines.end() && subject->words.size() > 1 ? subject->words[1] : "",
                            type == voxel_to_voxel};
  if (type == scanner_to_scanner) return transform;
  if (type != voxel_to_voxel && type != register_dat)
    throw Error("LTA type {} is not supported; convert it to type 0 or 1", type);
  if (!source.geometry || !target.geometry) throw Error("an LTA of type {} needs valid src and dst volume info", type);
  transform.scanner_matrix =
      type == voxel_to_voxel
          ? LinearTransform::from_voxel_matrix(matrix, *source.geometry, *target.geometry).scanner_matrix
          : target.geometry->surface_to_scanner() * matrix.inverse() * source.geometry->surface_to_scanner().inverse();
  return transform;
}

LinearTransform decode_xfm(std::string_view text) {
  const Lines lines = text_lines(replace_all(replace_all(text, "=", " "), ";", " "), '%');
  LinearTransform transform;
  transform.scanner_matrix = read_matrix(require_line(lines, "linear_transform", "MNI transform"), lines.end(), 1);
  const auto invert = find_line(lines, "invert_flag");
  return invert != lines.end() && lower_case(invert->words.back()) == "true" ? transform.inverse() : transform;
}

LinearTransform read_transform(const Files& files, const std::string& path) {
  return files.decode(path, has_ending(path, ".xfm") ? decode_xfm : decode_lta);
}

void write_transform(const Files& files, const std::string& path, const LinearTransform& transform) {
  files.write(path, has_ending(path, ".xfm") ? encode_xfm(transform.scanner_matrix) : encode_lta(transform));
}

}  // namespace gyrus

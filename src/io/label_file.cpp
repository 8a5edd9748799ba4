// Labels and annotations.
#include <charconv>
#include <unordered_map>

#include "io/colour_table_file.h"
#include "io/gifti_file.h"
#include "io/path.h"
#include "io/surface_file.h"
#include "io/text_lines.h"

namespace gyrus {
namespace {

Label decode_label(std::string_view text) {
  Label label;
  const auto title = split(text.substr(0, text.find_first_of("\r\n")));
  for (size_t k = 0; k < title.size(); ++k) {
    if (title[k].starts_with("vox2ras=")) label.space = title[k].substr(8);
    if (title[k] == "subject" && k + 1 < title.size() && !title[k + 1].starts_with("vox2ras="))
      label.subject = title[k + 1];
  }
  auto lines = text_lines(text);
  lines.erase(lines.begin(), std::ranges::find_if(
                                 lines, [](const TextLine& line) { return parse_integer(line.words[0]).has_value(); }));
  if (lines.empty()) throw Error("not a label: it has no point count");
  if (lines[0].integer(0) != std::ssize(lines) - 1) {
    throw Error("line {} promises {} points but {} follow; correct the count", lines[0].number, lines[0].integer(0),
                lines.size() - 1);
  }
  for (const TextLine& line : std::span(lines).subspan(1)) {
    label.points.push_back({line.integer(0), Vec3d{line.real(1), line.real(2), line.real(3)}.as<float>(),
                            static_cast<float>(line.real(4))});
  }
  return label;
}

/// Several times faster than `format`, which shows in a label of a whole cortex.
void append_fixed(std::string& text, float value, int decimals) {
  std::array<char, 64> digits{};
  text.append(digits.data(),
              std::to_chars(digits.begin(), digits.end(), value, std::chars_format::fixed, decimals).ptr);
}

Annotation decode_annotation(std::string_view bytes) {
  ByteReader reader(bytes);
  const auto count = reader.read<i32>();
  const auto pairs = reader.read_array<i32>(2 * i64{count});
  if (reader.remaining() < 4 || reader.read<i32>() != 1)
    throw Error("the annotation has no colour table, so its regions have no names");
  Annotation annotation{std::vector<i32>(count, -1), read_binary_colour_table(reader)};
  std::unordered_map<int, int> id_of_colour;
  for (const ColourEntry& entry : annotation.table.entries) id_of_colour.emplace(entry.packed_colour(), entry.id);
  for (size_t k = 0; k < pairs.size(); k += 2) {
    if (pairs[k] < 0 || pairs[k] >= count)
      throw Error("it names vertex {} of {}; the file is damaged", pairs[k], count);
    if (const auto found = id_of_colour.find(pairs[k + 1]); found != id_of_colour.end())
      annotation.regions[pairs[k]] = found->second;
  }
  return annotation;
}

Annotation decode_gifti_annotation(std::string_view text) {
  std::optional<Annotation> annotation = decode_gifti(text).annotation;
  if (!annotation) throw Error("it holds no labels");
  return std::move(*annotation);
}

}  // namespace

Label read_label(const Files& files, const std::string& path) { return files.decode(path, decode_label); }

void write_label(const Files& files, const std::string& path, const Label& label) {
  const auto one_line = [](const std::string& text) { return join(split(text, "\r\n"), " "); };
  std::string text = format("#!ascii label {} , from subject {} vox2ras={}\n{}\n", one_line(file_name_of(path)),
                            one_line(label.subject), label.space, label.points.size());
  for (const LabelPoint& point : label.points) {
    text += std::to_string(point.vertex);
    for (int axis = 0; axis < 3; ++axis) append_fixed(text += "  ", point.position[axis], 3);
    append_fixed(text += ' ', point.value, 10);
    text += '\n';
  }
  files.write(path, std::move(text));
}

Annotation read_annotation(const Files& files, const std::string& path) {
  return files.decode(path, names_gifti(path) ? decode_gifti_annotation : decode_annotation);
}

void write_annotation(const Files& files, const std::string& path, const Annotation& annotation) {
  if (names_gifti(path)) {
    return files.write(path,
                       encode_gifti({.annotation = annotation, .hemisphere = hemisphere_of(path)}, file_name_of(path)));
  }
  std::unordered_map<int, int> colour_of_id;
  for (const ColourEntry& entry : annotation.table.entries) colour_of_id.emplace(entry.id, entry.packed_colour());
  ByteWriter writer;
  writer.write(static_cast<i32>(annotation.regions.size()));
  i32 vertex = 0;
  for (const i32 region : annotation.regions) {
    writer.write(vertex++);
    writer.write<i32>(colour_of_id[region]);
  }
  writer.write<i32>(1);
  write_binary_colour_table(writer, annotation.table);
  files.write(path, writer.finish());
}

}  // namespace gyrus

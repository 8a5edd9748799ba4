#include "io/colour_table_file.h"

#include <set>

#include "io/text_lines.h"

namespace gyrus {
namespace {

constexpr i32 sparse_version = -2;

std::string read_string(ByteReader& reader) { return reader.read_text(reader.read<i32>()); }

void write_string(ByteWriter& writer, const std::string& text) {
  writer.write(static_cast<i32>(text.size() + 1));
  writer.write_text(text, text.size() + 1);
}

}  // namespace

ColourTable read_colour_table(const Files& files, const std::string& path) {
  return files.decode(path, [&](std::string_view text) {
    ColourTable table{path, {}};
    std::set<int> seen;
    for (const TextLine& line : text_lines(replace_all(replace_all(text, ",", " "), ";", " "))) {
      // As in FreeSurfer, titles are passed over and the first of two equal ids wins.
      if (!parse_integer(line.words[0]) || !seen.insert(line.integer(0)).second) continue;
      const int red = line.integer(2);
      table.entries.push_back({line.integer(0), line.words[1], red, line.integer(3), line.integer(4),
                               line.words.size() > 5 ? line.integer(5) : 0});
    }
    if (table.entries.empty()) throw Error("it has no lines of the form 'id name R G B T'");
    return table;
  });
}

std::string colour_table_text(const ColourTable& table) {
  std::string text;
  for (const ColourEntry& entry : table.entries) {
    text += format("{:3}  {:<30}  {:3} {:3} {:3}  {:3}\n", entry.id, entry.name, entry.red, entry.green, entry.blue,
                   entry.transparency);
  }
  return text;
}

void write_colour_table(const Files& files, const std::string& path, const ColourTable& table) {
  files.write(path, colour_table_text(table));
}

ColourTable read_binary_colour_table(ByteReader& reader) {
  const auto first = reader.read<i32>();
  if (first <= 0 && first != sparse_version) throw Error("its colour table has the unknown version {}", first);
  const bool sparse = first == sparse_version;
  if (sparse) reader.read<i32>();
  ColourTable table{read_string(reader), {}};
  const i32 count = sparse ? reader.read<i32>() : first;
  for (int index = 0; index < count; ++index) {
    table.entries.push_back({sparse ? reader.read<i32>() : index, read_string(reader), reader.read<i32>(),
                             reader.read<i32>(), reader.read<i32>(), reader.read<i32>()});
  }
  return table;
}

void write_binary_colour_table(ByteWriter& writer, const ColourTable& table) {
  writer.write(sparse_version);
  writer.write<i32>(table.entries.empty()
                        ? 0
                        : std::min(std::ranges::max(table.entries, {}, &ColourEntry::id).id, INT32_MAX - 1) + 1);
  write_string(writer, table.source);
  writer.write(static_cast<i32>(table.entries.size()));
  for (const ColourEntry& entry : table.entries) {
    writer.write<i32>(entry.id);
    write_string(writer, entry.name);
    writer.write_array<i32>({entry.red, entry.green, entry.blue, entry.transparency});
  }
}

}  // namespace gyrus

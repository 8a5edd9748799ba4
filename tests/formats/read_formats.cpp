#include "cli/options.h"
#include "formats/parsers.h"
#include "io/control_points.h"
#include "io/cortex_files.h"
#include "io/label_intensities_file.h"
#include "io/network_file.h"
#include "io/surface_file.h"
#include "io/text_table.h"
#include "pipeline/journal.h"

namespace gyrus::test {
namespace {

Parser file_parser(std::string name, const Bytes& example, std::function<void(const Files&, const std::string&)> read) {
  Parser parser = parser_of(std::move(name), example, {});
  parser.read = std::move(read);
  return parser;
}

Bytes quad_surface() {
  ByteWriter writer;
  writer.write_text({"\xFF\xFF\xFD\0\0\4\0\0\1", 9});
  writer.write_array<float>({0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0});
  writer.write_text({"\0\0\0\0\0\1\0\0\2\0\0\3", 12});
  return writer.finish();
}

Bytes smallest_network() {
  ByteWriter writer;
  writer.write_text("GYRUSNET");
  writer.write_array<i32>({1, 16, 16, 16});
  writer.write_array<float>({1, 0, 0, 0});
  writer.write_array<i32>({2, 0, 2, 0, 1, 1});
  for (const auto& [size, inputs, outputs, endings] : std::initializer_list<std::array<int, 4>>{
           {3, 4, 16, 2}, {2, 16, 16, 2}, {3, 16, 16, 2}, {3, 16, 16, 2}, {2, 16, 16, 0}, {3, 16, 16, 2}, {1, 16, 2, 1}}) {
    writer.write_array<i32>({size, inputs, outputs});
    writer.write_text(Bytes(outputs * (4 + size * size * size * inputs + 4 * endings), '\0'));
  }
  return writer.finish();
}

void read_every_cell(std::string_view text) {
  const TextTable table(text, TextTable::Header::optional);
  for (const TextLine& row : table.rows) {
    for (size_t column = 1; column < table.width(); ++column) table.number(row, column);
  }
}

void parse_flags(std::string_view line) {
  const Arguments arguments({.positionals = "IN [OUT]",
                             .options = {flag("-T1", ""), option("-c|--centre", "X Y", ""), option("--mov", "FILE...", "")},
                             .ignore_case = true,
                             .any_dashes = true},
                            split(line));
  arguments.all_numbers("-c");
}

}  // namespace

std::vector<Parser> read_formats() {
  return {
      file_parser("lh.quads", quad_surface(), read_surface),
      file_parser("labeller.net", smallest_network(), read_network),
      file_parser("control.dat", "1 2 3.5\ninfo\nnumpoints 1\nuseRealRAS 0\n",
                  [](const Files& files, const std::string& path) { read_control_points(files, path, {}); }),
      file_parser("gw.stats.dat", "white_mean 100\ngray_mean 70\npial_border_low 40\n", read_cortex_intensities),
      file_parser("label_intensities.txt", "2 Left_White 1.02 0.0 106\n", read_label_intensities),
      parser_of("table.csv", "A title\r\nid;age;\"x y\"\r\n\r\na;3,5;4\r\nb;1;2e3\r\n", read_every_cell),
      parser_of("journal.tsv", "# gyrus journal 1\nmri/wm.mgz\t5-00000000\t0123abcd\n", Journal::decode),
      parser_of("command-line", "in --mov a b -t1 --centre -1 2.5 out", parse_flags),
  };
}

}  // namespace gyrus::test

#include "cli/options.h"
#include "cohort/descriptor.h"
#include "formats/parsers.h"
#include "io/control_points.h"
#include "io/cortex_files.h"
#include "io/csd_file.h"
#include "io/fsgd_file.h"
#include "io/head_files.h"
#include "io/label_intensities_file.h"
#include "io/matrix_file.h"
#include "io/network_file.h"
#include "io/stats_file.h"
#include "io/surface_file.h"
#include "io/text_table.h"
#include "nbody/body_file.h"
#include "nbody/history.h"
#include "pipeline/journal.h"
#include "tomo/bunch.h"
#include "tomo/machine_file.h"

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
  for (const auto& [size, inputs, outputs, endings] : std::initializer_list<std::array<int, 4>>{{3, 4, 16, 2},
                                                                                                {2, 16, 16, 2},
                                                                                                {3, 16, 16, 2},
                                                                                                {3, 16, 16, 2},
                                                                                                {2, 16, 16, 0},
                                                                                                {3, 16, 16, 2},
                                                                                                {1, 16, 2, 1}}) {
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

void describe_two(std::string_view participants) { describe_group(participants, {{"sub-1"}, {"sub-2"}}, {}); }

constexpr const char* machine =
    "profiles = 9\ndturns = 5\nbins = 254\ndtbin = 3e-9\nsynchronous_bin = 111\nvrf1 = 2637\nh = 1\nb0 = 0.157\n"
    "bdot = 0.795\nradius = 25\nbending_radius = 8.2\ngamma_transition = 4.1\nrest_mass = 938e6\nq = 1\n";

void read_bunch(std::string_view text) {
  static const tomo::Machine booster(tomo::decode_machine(machine));
  tomo::decode_bunch(text, booster);
}

constexpr const char* simulation =
    "# ClusterSimulationData 2\n# simtype perm\n# anattype surface fsaverage lh\n# thresh 2\n# threshsign 0\n"
    "# clustermeasure tfce\n# tfce 0.1 1 2\n# counting exhaustive\n# nrepetitions 2\n0 3 20.5 3.1 4\n1 0 0 1 2\n";

void parse_flags(std::string_view line) {
  const Arguments arguments(
      {.positionals = "IN [OUT]",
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
      parser_of("group.fsgd",
                "GroupDescriptorFile 1\nTitle a\nClass m\nClass f\nVariables age\nInput a m 30\nInput b f 4.5\n",
                decode_fsgd),
      parser_of("head_size.txt", encode_head_size(1.5e6, HeadSizeKind::measured), decode_head_size),
      parser_of("design.mat", encode_matlab_matrix(Matrix(2, 3)), decode_matrix),
      parser_of("simulation.csd", simulation, decode_csd),
      parser_of("aseg.stats", "# Measure Mask, MaskVol, Its volume, 15.5, mm^3\n# ColHeaders Index Name\n1 a\n",
                decode_stats),
      parser_of("participants.tsv", "participant_id\tage\tsex\nsub-1\t30\tF\nsub-2\t41\tM\n", describe_two),
      parser_of("bodies.csv", "m,x,y,z,vx,vy,vz\n1,0,0,0,0,0,0\n1e-3,1,0,0,0,1,0\n", nbody::decode_bodies),
      parser_of("machine.txt", machine, [](std::string_view text) { tomo::decode_machine(text); }),
      parser_of("history.csv", nbody::encode_history({{}, {.step = 9}}), nbody::decode_history),
      parser_of("bunch.csv", "time,energy\n1e-8,2e4\n0,0\n", read_bunch),
      parser_of("journal.tsv", "# gyrus journal 1\nmri/wm.mgz\t5-00000000\t0123abcd\n", Journal::decode),
      parser_of("command-line", "in --mov a b -t1 --centre -1 2.5 out", parse_flags),
  };
}

}  // namespace gyrus::test

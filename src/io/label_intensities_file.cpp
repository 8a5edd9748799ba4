#include "io/label_intensities_file.h"

#include "io/text_lines.h"

namespace gyrus {

std::vector<LabelIntensity> read_label_intensities(const Files& files, const std::string& path) {
  return files.decode(path, [](std::string_view text) {
    std::vector<LabelIntensity> lines;
    for (const TextLine& line : text_lines(text)) {
      lines.push_back({line.integer(0), static_cast<float>(line.real(2)), static_cast<float>(line.real(3)),
                       static_cast<float>(line.real(4))});
    }
    if (lines.empty()) throw Error("it has no line of the form 'id name scale offset peak'");
    return lines;
  });
}

void write_label_intensities(const Files& files, const std::string& path, const std::vector<LabelIntensity>& lines,
                             const ColourTable& names) {
  std::string text;
  for (const LabelIntensity& line : lines) {
    const ColourEntry* entry = names.find(line.label);
    text += format("{} {} {:.2f} {:.1f} {:.0f}\n", line.label,
                   entry != nullptr ? replace_all(entry->name, "-", "_") : format("Label_{}", line.label), line.scale,
                   line.offset, line.peak);
  }
  files.write(path, text);
}

}  // namespace gyrus

#include "cli/subject_lists.h"
#include "io/volume_file.h"
#include "stats/smoothing.h"

namespace gyrus::commands {
namespace {

void run(const Arguments& arguments, const Context& context) {
  const std::string side = arguments.required("--hemi");
  const HemisphereFiles subject(context, arguments.required("--s"), side, arguments.text("--sd"));
  const GroupTarget target(context,
                           {context, arguments.text("--target").value_or("fsaverage"), side, arguments.text("--sd")},
                           "sphere.reg", !arguments.has("--no-cortex"));
  const Hemisphere white(context.files, target.files);
  const size_t count = white.vertex_count();
  if (count != target.sphere.vertices.size())
    throw Error("{}: its vertices are not those of sphere.reg", white.surf("white"));
  arguments.required("--meas");
  const std::vector<std::string> measures = arguments.all("--meas");
  std::vector<std::pair<double, std::string>> widths;
  for (const double fwhm : arguments.all_numbers("--fwhm")) {
    if (fwhm < 0 || fwhm > most_fwhm) throw Error("--fwhm must be between 0 and {}, not {}", most_fwhm, fwhm);
    widths.emplace_back(fwhm, arguments.all("--fwhm")[widths.size()]);
  }
  std::ranges::sort(widths);

  const auto write = [&](const std::vector<float>& frames, const std::string& infix) {
    for (auto first = frames.begin(); const std::string& measure : measures) {
      const std::string name = format("{}{}.{}.mgh", measure, infix, target.files.subject);
      write_volume(context.files, subject.surf(name), maps_on(vertex_grid(count), {first, first + count}));
      first += count;
    }
  };
  const GroupMember member(context, subject, target);
  std::vector<float> frames;
  for (const std::string& measure : measures) {
    std::vector<float> carried = member.carry(member.read(subject.surf(measure)), is_additive_measure(measure));
    if (carried.size() != count) throw Error("{}: it has several frames; use mris_preproc", subject.surf(measure));
    std::ranges::replace_if(carried, [](float value) { return !std::isfinite(value); }, 0.F);
    frames.insert(frames.end(), carried.begin(), carried.end());
  }
  write(frames, "");

  // All measures are smoothed at once, and each width goes on from the one before.
  const SearchSpace space = white.space(context.device(), target.cortex);
  const Maps present = space.upload(frames);
  Maps maps = space.upload(frames);
  for (int done = 0; const auto& [fwhm, word] : widths) {
    const int steps = smoothing_steps(space, fwhm);
    smooth_in_steps(space, maps, steps - std::exchange(done, steps), present);
    write(space.download(maps), ".fwhm" + word);
  }
}

}  // namespace

Command mris_qcache() {
  return {
      .name = "mris_qcache",
      .about =
          "Carries a subject's measures to a common subject and smooths them, for recon-all -qcache.\n\n"
          "It writes surf/?h.MEASURE.TARGET.mgh as mris_preproc would, and ?h.MEASURE.fwhmMM.TARGET.mgh as "
          "mri_surf2surf --prune --cortex would. FreeSurfer has no such command.",
      .syntax = {.options = {option("--s", "SUBJECT", "The subject"), option("--hemi", "lh|rh", "The hemisphere"),
                             option("--target", "SUBJECT", "The common subject (fsaverage)"),
                             option("--meas", "NAME...", "Files surf/?h.NAME"), option("--fwhm", "MM...", "The widths"),
                             flag("--no-cortex", "Keep the medial wall too"),
                             option("--sd", "FOLDER", "The subjects folder (SUBJECTS_DIR)")}},
      .run = run};
}

}  // namespace gyrus::commands

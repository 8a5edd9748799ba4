#include "nbody/output.h"

#include "common/plot.h"
#include "io/path.h"
#include "nbody/body_file.h"

namespace gyrus::nbody {
namespace {

template <class Measure>
double quantile(const std::vector<Body>& bodies, double share, const Measure& measure) {
  std::vector<double> values(bodies.size());
  std::ranges::transform(bodies, values.begin(), measure);
  const auto wanted = values.begin() + static_cast<i64>(share * static_cast<double>(values.size()));
  std::ranges::nth_element(values, wanted);
  return *wanted;
}

}  // namespace

Camera::Camera(const std::vector<Body>& bodies) {
  for (int axis = 0; axis < 3; ++axis) {
    const auto place = [&](const Body& body) { return body.position[axis]; };
    centre_[axis] = (quantile(bodies, 0.25, place) + quantile(bodies, 0.75, place)) / 2;
  }
  const double most = quantile(bodies, 0.9, [&](const Body& body) { return length(body.position - centre_); });
  if (most > 0) reach_ = 1.5 * most;
}

Bytes Camera::picture(const std::vector<Body>& bodies, double time) const {
  const auto axis = [&](int index) {
    return ports::Axis{{"xyz"[index]}, centre_[index] - reach_, centre_[index] + reach_};
  };
  const auto view = [&](int up) {
    std::vector<std::array<double, 2>> points;
    for (const Body& body : bodies) points.push_back({body.position.x, body.position[up]});
    return ports::draw_points({format("{} bodies at time {:g}", bodies.size(), time), axis(0), axis(up)}, points);
  };
  return encode_png(ports::side_by_side(view(1), view(2)));
}

std::string SnapshotFolder::snapshot_path(i64 step, std::string_view ending) const {
  return format("{}/step-{:08}.{}", path_, step, ending);
}

void SnapshotFolder::add(const std::vector<Body>& bodies, const std::vector<Moment>& history,
                         const std::optional<Camera>& camera) const {
  const Moment& now = history.back();
  files_.flush();  // or a slow disk would let snapshots pile up in memory
  // In this order, so that the history never names a snapshot that is not there.
  files_.write(snapshot_path(now.step), encode_bodies(bodies, now.settings.precision));
  files_.write(history_path(), encode_history(history));
  if (camera) files_.write(snapshot_path(now.step, "png"), camera->picture(bodies, now.time));
}

Restart find_restart(const Files& files, const std::string& path) {
  const bool is_folder = !has_ending(path, ".csv");
  const std::string folder = is_folder ? path : folder_of(path);
  const SnapshotFolder snapshots(files, folder);
  if (!files.exists(snapshots.history_path()))
    throw Error("{}: there is no {}; --in starts a new run from any table", path, snapshots.history_path());
  auto history = files.decode(snapshots.history_path(), decode_history);
  const auto snapshot = [&] { return snapshots.snapshot_path(history.back().step); };
  while (!is_folder && !history.empty() && file_name_of(snapshot()) != file_name_of(path)) history.pop_back();
  if (history.empty())
    throw Error("{}: {} has no row for it; --in starts a new run from any table", path, snapshots.history_path());
  return {folder, snapshot(), history};
}

}  // namespace gyrus::nbody

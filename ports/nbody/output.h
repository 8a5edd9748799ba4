// What a run writes: snapshots, their history, and pictures.
#pragma once

#include <optional>

#include "io/files.h"
#include "nbody/history.h"

namespace gyrus::nbody {

/// Two views of the bodies, along z and along y, as a PNG file. Those more than `reach` from `centre` are left out.
class Camera {
 public:
  /// Frames most of these bodies, and stays there, so that its pictures make a film.
  explicit Camera(const std::vector<Body>& bodies);
  Bytes picture(const std::vector<Body>& bodies, double time) const;

 private:
  Vec3d centre_;
  double reach_ = 1;
};

/// A folder of snapshots, which are plain tables of bodies, and of drift.csv, which has a row for each.
class SnapshotFolder {
 public:
  SnapshotFolder(Files files, std::string path) : files_(std::move(files)), path_(std::move(path)) {}

  std::string history_path() const { return path_ + "/drift.csv"; }
  std::string snapshot_path(i64 step, std::string_view ending = "csv") const;

  /// The bodies are those of the history's last moment.
  void add(const std::vector<Body>& bodies, const std::vector<Moment>& history,
           const std::optional<Camera>& camera) const;

 private:
  Files files_;
  std::string path_;
};

struct Restart {
  std::string folder, snapshot;
  /// Up to that snapshot.
  std::vector<Moment> history;
};

/// `path` is a snapshot, or a folder for its last.
Restart find_restart(const Files& files, const std::string& path);

}  // namespace gyrus::nbody

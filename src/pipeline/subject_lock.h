#pragma once

#include <string>

namespace gyrus {

/// Keeps two runs off one hemisphere of a subject. The system frees the lock of a dead process; the IsRunning file
/// is a sign for people and for FreeSurfer, whose own signs are respected while their process may live.
class SubjectLock {
 public:
  /// `hemispheres` is lh, rh or lh+rh.
  SubjectLock(const std::string& subject_folder, const std::string& hemispheres);
  SubjectLock(const SubjectLock&) = delete;
  SubjectLock& operator=(const SubjectLock&) = delete;
  ~SubjectLock();

 private:
  std::string sign_;
  int descriptor_;
};

/// Deletes the half-written files of processes that died.
void remove_abandoned_files(const std::string& subject_folder);

}  // namespace gyrus

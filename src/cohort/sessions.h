// Finding the scans of a BIDS data set, and the folders made from them.
#pragma once

#include <string>
#include <vector>

namespace gyrus {

struct Session {
  /// With their prefixes, as sub-01 and ses-a. The second may be empty.
  std::string participant, session;
  /// The runs, in order.
  std::vector<std::string> scans;
  /// Why they cannot be used, if so.
  std::string problem;

  std::string subject() const { return session.empty() ? participant : participant + "_" + session; }
};

struct Selection {
  /// With or without their prefixes. An empty list selects all.
  std::vector<std::string> participants, sessions;
  /// Parts of a scan's name, such as acq-mprage. A bare key, such as rec-, asks that the name lack it.
  std::vector<std::string> entities;
};

/// Also those without a T1-weighted scan. Throws if a label of the selection is found nowhere.
std::vector<Session> find_sessions(const std::string& data_set, const Selection& selection);

/// The subjects folder's entries that have a folder `mri` or `scripts`, but for fsaverage.
std::vector<Session> find_subjects(const std::string& subjects_folder);

}  // namespace gyrus

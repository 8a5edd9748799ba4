// An install and the build tree have one layout, which is found from where this code was loaded.
#pragma once

#include <string>

namespace gyrus {

/// A path below the prefix, such as "bin/gyrus_cuda".
std::string installed_path(const std::string& name);

/// Holds every command under FreeSurfer's name for it.
inline std::string plain_names_folder() { return installed_path("libexec/gyrus"); }

/// Serves as FREESURFER_HOME.
inline std::string freesurfer_home() { return installed_path("share/gyrus-home"); }

inline std::string installed_fsaverage() { return freesurfer_home() + "/subjects/fsaverage"; }

/// The word `default`, or one of the notes that lie in `freesurfer_home()` under the names of FreeSurfer's atlases.
bool names_default_atlas(const std::string& word);

}  // namespace gyrus

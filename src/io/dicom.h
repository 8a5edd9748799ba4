// DICOM, through the program dcm2niix.
#pragma once

#include "io/files.h"
#include "volume/volume.h"

namespace gyrus {

/// A folder, or a file that has DICOM's mark or its ending.
bool is_dicom(const Files& files, const std::string& path);

/// The one series in a folder, or the series that a file belongs to.
Volume read_dicom(const std::string& path);

}  // namespace gyrus

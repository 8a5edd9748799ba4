#pragma once

#include <cstdio>
#include <memory>

#include "io/path.h"

namespace gyrus {

/// A log. What `append` was given is with the system when it returns, so a kill cannot lose it.
class AppendOnlyFile {
 public:
  explicit AppendOnlyFile(std::string path)
      : path_(std::move(path)), file_(std::fopen(path_.c_str(), "ae"), std::fclose) {
    if (!file_) fail();
  }

  void append(std::string_view text) const {
    if (std::fwrite(text.data(), 1, text.size(), file_.get()) != text.size() || std::fflush(file_.get()) != 0) fail();
  }

 private:
  [[noreturn]] void fail() const { throw cannot_write(path_); }

  std::string path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

}  // namespace gyrus

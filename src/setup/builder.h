#pragma once

#include "io/process.h"
#include "setup/machine.h"

namespace gyrus::setup {

/// Runs build tools and their products with a machine's chosen toolkit, whatever the user's paths hold.
class Builder {
 public:
  /// The machine has a toolkit with nvcc.
  explicit Builder(const Machine& machine);

  const Toolkit& toolkit() const { return toolkit_; }
  /// Empty if nvcc needs no telling.
  const std::string& host_compiler() const { return host_compiler_; }
  /// As in sm_90: the first card's, or the nearest that the toolkit has. 0 without a card.
  int architecture() const { return architecture_; }

  /// A program that cannot be started has status 127, as in a shell.
  ProcessResult run(const std::vector<std::string>& words) const;

 private:
  Toolkit toolkit_;
  std::string host_compiler_;
  int architecture_ = 0;
  std::vector<std::string> settings_;
};

/// The line of a failed program's output that most likely says why.
std::string telling_line(const ProcessResult& result);

}  // namespace gyrus::setup

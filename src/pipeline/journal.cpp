#include "pipeline/journal.h"

#include <libdeflate.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "io/volume_file.h"

namespace gyrus {
namespace {

/// Starts each run's lines.
constexpr std::string_view heading = "# gyrus journal ";
constexpr int format_version = 1;
constexpr size_t recipe_length = 8;

std::string checksum(std::string_view bytes) {
  return format("{:08x}", libdeflate_crc32(0, bytes.data(), bytes.size()));
}

std::string digest(std::string_view bytes) { return format("{}-{}", bytes.size(), checksum(bytes)); }

}  // namespace

std::set<Journal::Record> Journal::decode(std::string_view text) {
  std::set<Record> records;
  for (const std::string& line : split(text, "\r\n")) {
    if (line.starts_with(heading) && parse_integer(line.substr(heading.size())) > format_version)
      throw Error("a later gyrus made this subject; upgrade to work on it");
    const auto fields = split(line, "\t");
    if (fields.size() == 3 && fields[2].size() == recipe_length) records.insert({fields[0], fields[1], fields[2]});
  }
  return records;
}

Journal::Journal(Files files, std::string subject_folder, bool on_cuda)
    : files_(std::move(files)),
      folder_(std::move(subject_folder)),
      path_(folder_ + "/scripts/gyrus-journal.tsv"),
      on_cuda_(on_cuda) {
  // It is appended to behind the back of `files_`, which must not keep a copy.
  if (const Files disk; disk.exists(path_)) records_ = disk.decode(path_, decode);
}

std::string Journal::relative(const std::string& path) const { return replace_all(path, folder_ + "/", ""); }

std::string Journal::digest_of(const std::string& path) {
  std::unique_lock lock(mutex_);
  if (const auto found = digests_.find(path); found != digests_.end()) return found->second;
  lock.unlock();
  std::string found;
  try {
    if (std::filesystem::is_regular_file(path)) found = digest(*files_.read(path, most_volume_bytes));
  } catch (const Error&) {
    // Whichever command needs the file will say what is wrong with it.
    found = "unreadable";
  }
  lock.lock();
  return digests_.try_emplace(path, found).first->second;
}

std::string Journal::recipe_of(const Step& step) {
  std::string recipe = format("{} {}", version(), on_cuda_ ? "cuda" : "cpu");
  // So that a subject may be renamed or moved, and gyrus installed elsewhere.
  for (const std::string& word : step.words)
    recipe += "\n" + (word == file_name_of(folder_) ? "" : replace_all(relative(word), data_file(""), ""));
  for (const std::string& path : step.reads) recipe += "\n" + digest_of(path);
  return checksum(recipe);
}

bool Journal::is_up_to_date(const Step& step, const std::string& recipe) {
  return std::ranges::all_of(step.writes, [&](const std::string& path) {
    const Record record{relative(path), digest_of(path), recipe};
    const std::scoped_lock lock(mutex_);
    return records_.contains(record);
  });
}

void Journal::note(const std::string& path, const Bytes& contents, const std::string& recipe) {
  const Record record{relative(path), digest(contents), recipe};
  const std::scoped_lock lock(mutex_);
  if (std::exchange(digests_[path], record.digest) != record.digest) changed_.push_back(path);
  if (!records_.insert(record).second) return;
  if (!file_) file_.emplace(path_).append(format("\n{}{}\n", heading, format_version));
  file_->append(format("{}\t{}\t{}\n", record.path, record.digest, record.recipe));
}

bool Journal::knows(const std::string& path) const {
  const std::scoped_lock lock(mutex_);
  const auto first = records_.lower_bound({relative(path), "", ""});
  return first != records_.end() && first->path == relative(path);
}

bool Journal::holds_ours(const std::string& path, const std::string& written_path) {
  if (!knows(written_path)) return false;
  const Record wanted{relative(written_path), digest_of(path), ""};
  const std::scoped_lock lock(mutex_);
  const auto first = records_.lower_bound(wanted);
  return first != records_.end() && first->path == wanted.path && first->digest == wanted.digest;
}

std::vector<std::string> Journal::changed() const {
  const std::scoped_lock lock(mutex_);
  return changed_;
}

std::vector<std::string> Journal::edited() {
  std::unique_lock lock(mutex_);
  const auto seen = digests_;
  lock.unlock();
  std::vector<std::string> paths;
  for (const auto& [path, found] : seen) {
    if (!found.empty() && knows(path) && !holds_ours(path, path)) paths.push_back(path);
  }
  return paths;
}

}  // namespace gyrus

#include "base/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "base/error.h"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void Fail(std::string_view verb, const std::string& path, std::string_view cause) {
  throw InputError(fmt::format("cannot {} {}: {}", verb, path, cause));
}

// Without O_NONBLOCK, opening a named pipe would wait for a writer.
Descriptor OpenToRead(const std::string& path) {
  return Descriptor(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
}

size_t CheckedSize(const Descriptor& file, const std::string& path, int64_t max_bytes) {
  struct stat status;
  if (file.get() < 0 || fstat(file.get(), &status) != 0) Fail("read", path, strerror(errno));
  if (S_ISDIR(status.st_mode)) Fail("read", path, "it is a folder, not a file");
  if (!S_ISREG(status.st_mode)) Fail("read", path, "it is a device or a pipe, not a file");
  if (status.st_size > max_bytes) {
    Fail("read", path, fmt::format("it has {} bytes; the limit is {}", status.st_size, max_bytes));
  }
  return status.st_size;
}

// Returns 0 or the error's number. Some file systems report a full disk only on closing.
int WriteAndClose(int file, std::span<const uint8_t> bytes) {
  if (file < 0) return errno;
  int error = 0;
  while (!bytes.empty() && error == 0) {
    const ssize_t count = write(file, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes = bytes.subspan(count);
    } else if (errno != EINTR) {
      error = errno;
    }
  }
  return close(file) != 0 && error == 0 ? errno : error;
}

int Replace(const std::string& path, std::span<const uint8_t> bytes, mode_t permissions) {
  static std::atomic<unsigned> counter;
  const std::string folder = path.substr(0, path.rfind('/') + 1);
  std::string temporary;
  int file;
  do {
    temporary = fmt::format("{}.lockstep-{}-{}.tmp", folder, getpid(), counter++);
    file = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, permissions);
  } while (file < 0 && errno == EEXIST);
  int error = WriteAndClose(file, bytes);
  if (error == 0 && rename(temporary.c_str(), path.c_str()) != 0) error = errno;
  if (error != 0) unlink(temporary.c_str());
  return error;
}

// As /proc/PID/fd/1, to which /dev/stdout leads.
bool IsDescriptor(const fs::path& place) {
  return place.native().starts_with("/proc/") && place.parent_path().filename() == "fd";
}

// Follows links, also to a file that is not there yet, but not from a descriptor to its file.
fs::path Followed(fs::path path) {
  constexpr int kMaxLinks = 40;
  for (int links = 0; links < kMaxLinks; ++links) {
    std::error_code error;
    const fs::path folder = fs::canonical(fs::absolute(path, error).parent_path(), error);
    if (error) break;
    path = folder / path.filename();
    if (IsDescriptor(path) || !fs::is_symlink(path, error)) break;
    path = folder / fs::read_symlink(path, error);
  }
  return path;
}

// A descriptor of our own keeps its position, so what is printed later comes after.
int OpenStream(const fs::path& place) {
  int number = -1;
  const std::string name = place.filename();
  std::error_code ignored;
  if (fs::equivalent(place.parent_path(), "/proc/self/fd", ignored))
    std::from_chars(name.data(), name.data() + name.size(), number);
  return number >= 0 ? fcntl(number, F_DUPFD_CLOEXEC, 0)
                     : open(place.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
}

}  // namespace

Bytes ReadFile(const std::string& path, int64_t max_bytes) {
  const Descriptor file = OpenToRead(path);
  Bytes bytes(CheckedSize(file, path, max_bytes));
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count = read(file.get(), bytes.data() + done, bytes.size() - done);
    if (count < 0 && errno != EINTR) Fail("read", path, strerror(errno));
    if (count == 0) bytes.resize(done);
    if (count > 0) done += count;
  }
  return bytes;
}

std::string ReadTextFile(const std::string& path, int64_t max_bytes) {
  const Bytes bytes = ReadFile(path, max_bytes);
  std::string text(bytes.begin(), bytes.end());
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  return text;
}

MappedFile::MappedFile(const std::string& path, int64_t max_bytes) {
  const Descriptor file = OpenToRead(path);
  const size_t size = CheckedSize(file, path, max_bytes);
  if (size == 0) return;
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (start == MAP_FAILED) Fail("read", path, strerror(errno));
  bytes_ = {static_cast<uint8_t*>(start), size};
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(bytes_.data(), bytes_.size());
}

std::string FileBehind(const std::string& path) {
  const fs::path place = Followed(path);
  std::error_code ignored;
  return IsDescriptor(place) || fs::is_other(place, ignored) ? "" : place;
}

void WriteFile(const std::string& path, std::span<const uint8_t> bytes, mode_t permissions) {
  const fs::path place = Followed(path);
  struct stat status;
  const bool exists = stat(place.c_str(), &status) == 0;
  const int error = IsDescriptor(place) || (exists && !S_ISREG(status.st_mode))
                        ? WriteAndClose(OpenStream(place), bytes)
                        : Replace(place, bytes, exists ? status.st_mode & 0777 : permissions);
  if (error != 0) Fail("write", path, strerror(error));
}

void WriteFile(const std::string& path, std::string_view text, mode_t permissions) {
  WriteFile(path, std::span(reinterpret_cast<const uint8_t*>(text.data()), text.size()),
            permissions);
}

void CreateFolder(const std::string& dir) {
  std::error_code error;
  std::filesystem::create_directories(dir, error);
  if (error) throw InputError(fmt::format("cannot create the folder {}: {}", dir, error.message()));
}

Descriptor Lock(const std::string& path, const std::string& if_taken) {
  Descriptor lock(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (lock.get() < 0 && errno == EISDIR) lock = OpenToRead(path);
  if (lock.get() < 0) Fail("write", path, strerror(errno));
  if (flock(lock.get(), if_taken.empty() ? LOCK_EX : LOCK_EX | LOCK_NB) == 0) return lock;
  if (errno == EWOULDBLOCK) throw InputError(if_taken);
  if (if_taken.empty()) Fail("lock", path, strerror(errno));
  return lock;  // on a file system without locks, as some clusters have
}

}  // namespace lockstep

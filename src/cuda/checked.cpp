#include "checked.hpp"

#include "check.hpp"

#include <atomic>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

namespace SLUICE_NAMESPACE::detail {
namespace {

struct checked_files {
  std::mutex mutex;
  std::vector<checked_file> all;
  std::map<int, std::size_t> prepared; ///< How many of them, on each device.
  bad_index* noted = nullptr;
};

checked_files& files() {
  static auto* const the_files = new checked_files;
  return *the_files;
}

constinit std::atomic<bool> any_is_checked = false;

} // namespace

bool add_checked_file(checked_file file) noexcept { // NOLINT(*-exception-escape): it runs before main
  const std::scoped_lock lock(files().mutex);
  files().all.push_back(file);
  any_is_checked = true;
  return true;
}

bool is_checked() { return any_is_checked.load(std::memory_order_relaxed); }

void prepare_checked_files(int device, const char* who) {
  const char* action = "set up SLUICE_CHECKED";
  auto& [mutex, all, prepared, noted] = files();
  const std::scoped_lock lock(mutex);
  if (noted == nullptr) {
    void* memory = nullptr;
    check(cudaHostAlloc(&memory, sizeof(bad_index), cudaHostAllocMapped | cudaHostAllocPortable), who, action);
    noted = ::new (memory) bad_index{};
  }
  for (std::size_t& next = prepared[device]; next < all.size(); ++next) {
    check(static_cast<cudaError_t>(all[next](noted)), who, action);
    check(cudaStreamSynchronize(cudaStreamLegacy), who, action); // The copy may return before it has landed.
  }
}

void throw_bad_index(const char* who) {
  const std::scoped_lock lock(files().mutex);
  if (files().noted != nullptr && files().noted->use != index_use::none) {
    throw index_error(who, std::exchange(*files().noted, {}));
  }
}

} // namespace SLUICE_NAMESPACE::detail

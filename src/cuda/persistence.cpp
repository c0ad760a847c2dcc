#include "persistence.hpp"

#include "check.hpp"
#include "device_pool.hpp"

#include <algorithm>
#include <map>

namespace SLUICE_NAMESPACE::detail {
namespace {

struct cache_room {
  int users = 0;
  std::size_t users_own = 0; ///< The limit before sluice raised it.
  std::size_t bytes = 0;
};

std::mutex& rooms_mutex() {
  static auto* const mutex = new std::mutex;
  return *mutex;
}

void give_up(int device, cache_room& room) noexcept {
  const on_device scope(device);
  const std::scoped_lock lock(rooms_mutex());
  if (--room.users == 0) {
    if (room.users_own == 0) { // Otherwise the user has lines of their own there.
      cudaCtxResetPersistingL2Cache();
    }
    cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, room.users_own);
  }
}

} // namespace

std::shared_ptr<persistence> persist(int device, const void* data, std::size_t bytes, const char* who) {
  const char* action = "keep a range in the L2 cache";
  int most_window = 0;
  int most_room = 0;
  check(cudaDeviceGetAttribute(&most_window, cudaDevAttrMaxAccessPolicyWindowSize, device), who, action);
  check(cudaDeviceGetAttribute(&most_room, cudaDevAttrMaxPersistingL2CacheSize, device), who, action);
  auto made = std::make_shared<persistence>();
  const std::size_t window = std::min<std::size_t>(bytes, most_window);
  const std::size_t wanted = std::min<std::size_t>(window, most_room);
  if (wanted == 0) {
    return made;
  }

  static auto* const rooms = new std::map<int, cache_room>;
  std::unique_lock lock(rooms_mutex());
  cache_room& room = (*rooms)[device];
  if (room.users == 0) {
    check(cudaDeviceGetLimit(&room.users_own, cudaLimitPersistingL2CacheSize), who, action);
    room.bytes = room.users_own;
  }
  if (wanted > room.bytes) {
    check(cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, wanted), who, action);
    room.bytes = wanted;
  }
  ++room.users;
  lock.unlock();
  made->set_aside = std::shared_ptr<cache_room>(&room, [device](cache_room* used) { give_up(device, *used); });

  // Of a window larger than the room, only that share persists, so that its lines do not evict one another.
  made->window = {const_cast<void*>(data), window, static_cast<float>(wanted) / static_cast<float>(window),
                  cudaAccessPropertyPersisting, cudaAccessPropertyNormal};
  return made;
}

} // namespace SLUICE_NAMESPACE::detail

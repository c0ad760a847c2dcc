// What reading a view's elements a second time would cost.
#pragma once

#include <sluice/detail/views/memory.hpp>
#include <sluice/detail/views/remap.hpp>
#include <sluice/views/zip.hpp>

namespace SLUICE_NAMESPACE::detail {

/// Whether a view calls no function, so that reading it twice costs only the loads.
template <class V> inline constexpr bool only_loads = is_memory_view<V>;
template <class Base, class Map, class Extent>
inline constexpr bool only_loads<remap_view<Base, Map, Extent>> = only_loads<Base>;
template <class Extent, class Each, class... Bases>
inline constexpr bool only_loads<zip_view<Extent, Each, Bases...>> = (only_loads<Bases> && ...);

template <class V> inline constexpr bool has_broadcast = false;
template <class Base, class Map, class Extent>
inline constexpr bool has_broadcast<remap_view<Base, Map, Extent>> = !Map::writable;
template <class Extent, class Each, class... Bases>
inline constexpr bool has_broadcast<zip_view<Extent, Each, Bases...>> = (has_broadcast<Bases> || ...);

} // namespace SLUICE_NAMESPACE::detail

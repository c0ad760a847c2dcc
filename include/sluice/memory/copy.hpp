// `copy` and `to_host`. Stored elements are moved here, with no kernel; what needs one is passed on.
#ifndef SLUICE_MEMORY_COPY_HPP
#define SLUICE_MEMORY_COPY_HPP

#include <sluice/detail/dispatch.hpp>
#include <sluice/detail/memory/transfer.hpp>

namespace SLUICE_LAUNCH_NAMESPACE {

/// Calls `use(memory)` with the elements of a device range, evaluating them first if it is a lazy view.
template <class Call, device_range From, class Use> auto with_stored(const Call& running, From& from, Use use) {
  if constexpr (stored_range<From>) {
    return use(borrow(from));
  } else if constexpr (!has_part<part::storing, Call>) {
    return use(span<element_t<From>>());
  } else {
    refuse_host_memory(running, regions::of(from));
    const auto stored = to_vector(running, from);
    return then_settle(running, [&] { return use(stored.view()); });
  }
}

template <class R> inline constexpr bool is_iota = false;
template <class First, class Last> inline constexpr bool is_iota<std::ranges::iota_view<First, Last>> = true;

/// A host range, taken as `R&&`, through which nobody can change the elements later.
template <class R>
concept cannot_change = is_iota<std::remove_cvref_t<R>> || (!std::is_reference_v<R> && !std::ranges::view<R>);

struct copy_fn {
  static constexpr step_traits traits{.name = "copy",
                                      .binds_a_range = true,
                                      .reads_once = true,
                                      .takes_host_memory = true,
                                      .holds = true,
                                      .minds_products = true};
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 1 && (any_range<Args> && ...);

  template <class To> static auto hold(To&& to) {
    if constexpr (host_range<To>) {
      return std::ranges::subrange(to);
    } else if constexpr (stored_range<To>) {
      return borrow(to);
    } else {
      return to;
    }
  }

  template <class Call, device_range From, device_range To> static auto run(const Call& running, From&& from, To&& to) {
    if constexpr (stored_range<From> && stored_range<To> && std::same_as<element_t<From>, element_t<To>> &&
                  plain_value<element_t<To>>) {
      return copy_bytes(running, from, to);
    } else {
      refuse_host_memory(running, regions::of(from, to));
      return storing_fn<copy_fn>::run(running, from, to);
    }
  }

  template <class Call, host_range From, device_range To>
  static std::size_t run(const Call& running, From&& from, To&& to) {
    using T = element_t<To>;
    if (running.is_captured() && !contiguous_host_range_of<From, T> && !cannot_change<From>) {
      throw error(message(
          traits.name, "a graph would replay these host elements as they are now, because they have to be converted or "
                       "gathered; copy from adjacent elements of the destination's type, and convert on the device"));
    }
    std::size_t count = 0;
    with_adjacent<T>(running, from, host_source::borrowed, [&](span<const T> elements) {
      if constexpr (stored_range<To>) {
        count = copy_bytes(running, elements, to);
      } else {
        const auto uploaded = buffer<T>::scratch(running, extent_of(elements));
        auto on_device = uploaded.view();
        copy_bytes(running, elements, on_device);
        count = storing_fn<copy_fn>::run(running, on_device, to);
      }
    });
    return count;
  }

  template <class Call, device_range From, host_range To>
  static std::size_t run(const Call& running, From&& from, To&& to) {
    return with_stored(running, from, [&](auto memory) {
      check_fits(running.name(), extent_of(memory), static_cast<index_t>(std::ranges::distance(to)));
      copy_out(running, memory, std::ranges::begin(to));
      return memory.size();
    });
  }

  SLUICE_USAGE(
      "sl::copy(from, to) with a device range on at least one side, from | sl::copy(to), or sl::copy(first, last, out)")

  template <class From, class To> static std::size_t copy_bytes(const call& running, From& from, To& to) {
    static_assert(!std::is_const_v<std::remove_pointer_t<decltype(borrow(to).data())>>,
                  "sluice: the destination is const; copy into a range that can be written");
    check_fits(running.name(), extent_of(from), extent_of(to));
    copy_rows<element_t<To>>(running, as_rows(borrow(from)), as_rows(borrow(to)));
    return from.size();
  }

  /// Writes device memory to a host iterator.
  template <class Call, class Memory, class O> static O copy_out(const Call& running, Memory memory, O out) {
    using T = element_t<Memory>;
    if constexpr (!std::contiguous_iterator<O>) {
      must_wait<Call>();
      const std::vector<T> elements = download_all<T>(running, as_rows(memory));
      return std::copy(elements.begin(), elements.end(), out);
    } else if constexpr (std::same_as<std::iter_value_t<O>, T>) {
      copy_rows<T>(running, as_rows(memory), {std::to_address(out), 1, memory.size()});
      return out + static_cast<index_t>(memory.size());
    } else {
      must_wait<Call>();
      const std::vector<T> elements = download_all<T>(running, as_rows(memory));
      return std::transform(elements.begin(), elements.end(), out,
                            [](const T& element) { return static_cast<std::iter_value_t<O>>(element); });
    }
  }
};

struct to_host_fn {
  static constexpr step_traits traits{
      .name = "to_host", .reads_once = true, .takes_host_memory = true, .minds_products = true};
  template <class... Args> static constexpr bool binds = sizeof...(Args) == 0;

  template <class Call, device_range From> static std::vector<element_t<From>> run(const Call& running, From&& from) {
    must_wait<Call>();
    return with_stored(running, from,
                       [&](auto memory) { return download_all<element_t<From>>(running, as_rows(memory)); });
  }

  SLUICE_USAGE("sl::to_host(x) or x | sl::to_host")
};

} // namespace SLUICE_LAUNCH_NAMESPACE

namespace SLUICE_NAMESPACE {

/// `copy(from, to)` copies between host and device ranges, either way, and returns the count.
/// Pitch is honoured and overlap is allowed. A lazy view on either side needs <sluice/pipeline.hpp>.
inline constexpr detail::algorithm<detail::copy_fn> copy{};

/// `to_host(x)` gives the elements as a `std::vector`, a matrix row by row.
inline constexpr detail::algorithm<detail::to_host_fn> to_host{};

} // namespace SLUICE_NAMESPACE

#endif

#ifndef SLUICE_LEAN
#include <sluice/compat/forms/copy.hpp>
#endif

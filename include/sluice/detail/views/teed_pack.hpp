// What a tee fetches: its base's pack, and room to gather the elements for one wide store.
#pragma once

#include <sluice/detail/views/protocol.hpp>

namespace SLUICE_NAMESPACE::detail {

/// In place of the element type, for a destination that takes no packs.
struct not_gathered {};

/// The elements of a pack that have been evaluated. In an unrolled loop the compiler knows which those are.
template <class T, int N, class At> struct gathered_pack {
  pack<T, N> values;
  At first;
  unsigned arrived = 0;

  /// Returns whether that was the last one missing.
  SLUICE_DEVICE bool add(int k, const T& value) {
    if ((arrived >> k & 1U) != 0) {
      return false;
    }
    values.set(k, value);
    arrived |= 1U << k;
    return arrived == (1U << N) - 1;
  }
};

template <class Raw, class T, int N, class At> struct teed_element {
  Raw raw;
  At at;
  gathered_pack<T, N, At>* gathered = nullptr;
  int k = 0;
  bool is_in_whole_pack = false;

  SLUICE_DEVICE teed_element(const Raw& own, At place, gathered_pack<T, N, At>* in, int number, bool is_whole)
      : raw(own), at(place), gathered(in), k(number), is_in_whole_pack(is_whole) {}

  /// An element from a pack of another size is stored by itself.
  template <class OtherRaw, int Other>
  SLUICE_DEVICE explicit teed_element(const teed_element<OtherRaw, T, Other, At>& other)
      : raw(other.raw), at(other.at) {}

  template <class Other> [[nodiscard]] SLUICE_DEVICE teed_element<Other, T, N, At> with_raw(const Other& other) const {
    return {other, at, gathered, k, is_in_whole_pack};
  }

  template <class Value, class Out> SLUICE_DEVICE void store(const Value& value, const Out& out) const {
    if constexpr (N > 1 && !std::same_as<T, not_gathered>) {
      if (gathered != nullptr && gathered->add(k, convert<T>(value)) && is_in_whole_pack) {
        out.store(gathered->first, gathered->values, N);
      }
      if (is_in_whole_pack) {
        return;
      }
    }
    assign(out.element(at), value);
  }
};

/// A pack that is put together by `set` is not whole.
template <class Fetched, class T, int N, class At> struct teed_pack {
  Fetched base;
  mutable gathered_pack<T, N, At> gathered{};
  bool is_whole = false;
  bool was_set = false;
  pack<At, N> places{}; ///< Only if it was. Else they follow from the first, and take no registers.

  SLUICE_DEVICE auto operator[](int k) const {
    return teed_element<std::remove_cvref_t<decltype(base[k])>, T, N, At>{
        base[k], was_set ? At(places[k]) : gathered.first + k, &gathered, k, is_whole};
  }

  template <class Element> SLUICE_DEVICE void set(int k, const Element& element) {
    base.set(k, element.raw);
    places.set(k, element.at);
    was_set = true;
  }
};

} // namespace SLUICE_NAMESPACE::detail

#include <sluice/core/error.hpp>
#include <sluice/detail/region.hpp>

#include <algorithm>

namespace SLUICE_NAMESPACE::detail {
namespace {

index_t address_of(const region& r) { return static_cast<index_t>(reinterpret_cast<std::uintptr_t>(r.start)); }
index_t end_of(const region& r) { return address_of(r) + ((r.rows - 1) * r.pitch) + r.row_bytes; }
bool is_empty(const region& r) { return r.rows == 0 || r.row_bytes == 0; }

/// Whether every row of `other` lies in the padding between the rows of `matrix`.
bool lies_in_padding(const region& matrix, const region& other) {
  if (matrix.rows == 1 || (other.rows > 1 && other.pitch != matrix.pitch)) {
    return false;
  }
  const index_t offset = (((address_of(other) - address_of(matrix)) % matrix.pitch) + matrix.pitch) % matrix.pitch;
  return offset >= matrix.row_bytes && offset + other.row_bytes <= matrix.pitch;
}

} // namespace

bool may_overlap(const region& a, const region& b) {
  if (is_empty(a) || is_empty(b) || end_of(a) <= address_of(b) || end_of(b) <= address_of(a)) {
    return false;
  }
  return !lies_in_padding(a, b) && !lies_in_padding(b, a);
}

bool coincide(const region& read, const region& written) {
  const bool same_rows =
      (read.rows == 1 && written.rows == 1) || (read.row_bytes == written.row_bytes && read.pitch == written.pitch);
  return read.in_order && written.in_order && read.start == written.start &&
         read.element_bytes == written.element_bytes && same_rows;
}

void regions::refuse_clashes_with_tee(const char* who, bool reads_once) const {
  for (const region& written : all) {
    const auto clashes = [&](const region& other) {
      return &other != &written && may_overlap(other, written) && !(reads_once && coincide(other, written));
    };
    if (written.teed && std::ranges::any_of(all, clashes)) {
      bad_shape(who, "a tee's destination overlaps other memory that this call uses");
    }
  }
}

bool regions::meet_only_their_own(const regions& other) const {
  for (std::size_t own = 0; own < all.size(); ++own) {
    for (std::size_t theirs = 0; theirs < other.all.size(); ++theirs) {
      if ((own != theirs || all.size() != other.all.size()) && may_overlap(all[own], other.all[theirs])) {
        return false;
      }
    }
  }
  return true;
}

bool regions::writes_own_indices(bool counts_guesses) const {
  return std::ranges::any_of(all, [&](const region& indices) {
    const auto overwrites = [&](const region& other) {
      return !other.read_only && (counts_guesses || !other.is_guessed) && may_overlap(other, indices);
    };
    return indices.read_only && std::ranges::any_of(all, overwrites);
  });
}

} // namespace SLUICE_NAMESPACE::detail

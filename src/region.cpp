#include <sluice/memory/region.hpp>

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

} // namespace SLUICE_NAMESPACE::detail

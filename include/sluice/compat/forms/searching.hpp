// The iterator forms of the algorithms that search, or look at neighbours.
#pragma once

#include <sluice/compat/forms.hpp>
#include <sluice/fallback.hpp>

#include <thrust/adjacent_difference.h>
#include <thrust/equal.h>
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/find.h>
#include <thrust/logical.h>
#include <thrust/mismatch.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/unique.h>

namespace SLUICE_LAUNCH_NAMESPACE {

SLUICE_ITERATOR_FORM(inclusive_scan_by_key, .ending = gives::in_output, .iterators = 2, .own_rules = true) {};
SLUICE_ITERATOR_FORM(exclusive_scan_by_key, .ending = gives::in_output, .iterators = 2, .own_rules = true) {};
SLUICE_ITERATOR_FORM(reduce_by_key, .ending = gives::in_both) {};
SLUICE_ITERATOR_FORM(adjacent_difference, .ending = gives::in_output) {};
SLUICE_ITERATOR_FORM(unique, .ending = gives::in_input, .iterators = 0) {};
SLUICE_ITERATOR_FORM(unique_by_key, .ending = gives::in_both, .iterators = 1) {};

SLUICE_ITERATOR_FORM(min_element, .ending = gives::in_input, .iterators = 0, .own_rules = true) {};
SLUICE_ITERATOR_FORM(max_element, .ending = gives::in_input, .iterators = 0, .own_rules = true) {};
SLUICE_ITERATOR_FORM(minmax_element, .ending = gives::in_both, .iterators = 0, .own_rules = true) {};

SLUICE_ITERATOR_FORM(find, .ending = gives::in_input, .iterators = 0) {};
SLUICE_ITERATOR_FORM(find_if, .ending = gives::in_input, .iterators = 0) {};
SLUICE_ITERATOR_FORM(find_if_not, .ending = gives::in_input, .iterators = 0) {};
SLUICE_ITERATOR_FORM(all_of, .iterators = 0) {};
SLUICE_ITERATOR_FORM(any_of, .iterators = 0) {};
SLUICE_ITERATOR_FORM(none_of, .iterators = 0) {};
SLUICE_ITERATOR_FORM(equal, .iterators = 1) {};
SLUICE_ITERATOR_FORM(mismatch, .ending = gives::in_both, .iterators = 1) {};

} // namespace SLUICE_LAUNCH_NAMESPACE

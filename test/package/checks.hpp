#pragma once

#include <optional>

bool is_right_on_cpu();

/// Nothing if there is no GPU.
std::optional<bool> is_right_on_gpu();

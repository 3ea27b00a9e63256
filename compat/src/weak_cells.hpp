#pragma once

#include <tine/compat/Object.hpp>

namespace tine::compat::detail {

/// Call before destroying an object that is status::weakly_held.
void expire_weak_references(const Object& doomed) noexcept;

}  // namespace tine::compat::detail

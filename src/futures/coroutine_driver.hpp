#pragma once

#include <coroutine>

#include <tine/detail/suspension.hpp>

namespace tine::detail {

/// Resumes `first`, and whatever it transfers to, until nothing is left to run on this thread.
/// `result` is the future that a thread could wait on for it, or null.
void drive(std::coroutine_handle<> first, const future_base* result, driven_by driver,
           const work_marks* marks = nullptr);

/// Whether `running` was resumed by a loop that a worker has dequeued, and that has nothing to
/// resume after it.
bool has_own_turn(std::coroutine_handle<> running) noexcept;

}  // namespace tine::detail

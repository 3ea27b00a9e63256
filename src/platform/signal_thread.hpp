#pragma once

// One thread that answers one signal, and so may do what a handler must not.

namespace tine::detail::platform {

/// Has a new thread call `answer` after each `signal`, even if every other thread blocks that.
/// Signals that come close together may get one call. False, with nothing done, if the program has
/// a handler of its own for it. Throws std::system_error. Call it once in a process.
bool start_signal_thread(int signal, void (*answer)() noexcept);

/// Ends the thread, if there is one. The signal does nothing from then on.
void stop_signal_thread() noexcept;

}  // namespace tine::detail::platform

#pragma once

namespace tine::detail {

/// From now on the signal that TINE_DUMP_SIGNAL names, if any, writes dump_tasks() to the log. Only
/// a process's first call does anything. It logs what keeps it from that.
void watch_dump_signal() noexcept;

}  // namespace tine::detail

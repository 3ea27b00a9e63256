#pragma once

namespace tine::detail {

class scheduler;

/// The whole life of a scheduler's monitor thread.
///
/// It looks for stalls and at the CPU quota while any thread is in a task, and joins threads that
/// have left. While work is queued that no thread is free to take, it retries refused threads and
/// logs the trouble. In a stealing pool it then also replaces workers that sleep unannounced, and
/// gives waiting tine::async calls the threads that they are owed.
void run_monitor(scheduler& watched) noexcept;

}  // namespace tine::detail

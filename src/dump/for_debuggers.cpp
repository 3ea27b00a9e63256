#include "dump/for_debuggers.hpp"

namespace tine::detail {

constinit const debugger_roots for_debuggers{.wording = {
                                                 "waiting for a future",
                                                 "waiting for a coroutine",
                                                 "waiting for a continuation",
                                                 "waiting for a delayed task",
                                                 "waiting for a timer",
                                                 "waiting for several futures",
                                                 "waiting for any of several futures",
                                                 "waiting under a timeout",
                                                 "waiting for a shared_future",
                                                 "waiting for a scope's child",
                                                 "waiting for a scope's end",
                                                 "waiting for a semaphore",
                                                 "waiting for an async_mutex",
                                                 "waiting to receive from a channel",
                                                 "waiting to send to a channel",
                                                 "waiting for a place in a task_queue",
                                             }};

}  // namespace tine::detail

#pragma once

/// @file
/// Includes the whole of tine, except the headers for logging, Asio, Prometheus, Java and the
/// version.

#include <tine/async.hpp>
#include <tine/blocking_executor.hpp>
#include <tine/cancel_token.hpp>
#include <tine/channel.hpp>
#include <tine/concurrency.hpp>
#include <tine/context.hpp>
#include <tine/coroutine.hpp>
#include <tine/diagnose.hpp>
#include <tine/dump.hpp>
#include <tine/duration_histogram.hpp>
#include <tine/errors.hpp>
#include <tine/executor.hpp>
#include <tine/executor_options.hpp>
#include <tine/executor_stats.hpp>
#include <tine/fifo_executor.hpp>
#include <tine/future.hpp>
#include <tine/join.hpp>
#include <tine/loop_options.hpp>
#include <tine/managed_block.hpp>
#include <tine/parallel_find.hpp>
#include <tine/parallel_fold.hpp>
#include <tine/parallel_for.hpp>
#include <tine/parallel_for_chunks.hpp>
#include <tine/parallel_invoke.hpp>
#include <tine/parallel_pipeline.hpp>
#include <tine/parallel_reduce.hpp>
#include <tine/parallel_scan.hpp>
#include <tine/parallel_sort.hpp>
#include <tine/parallel_stable_sort.hpp>
#include <tine/parallel_walk.hpp>
#include <tine/per_thread.hpp>
#include <tine/post.hpp>
#include <tine/profile.hpp>
#include <tine/promise.hpp>
#include <tine/recording.hpp>
#include <tine/registry.hpp>
#include <tine/retry.hpp>
#include <tine/retry_policy.hpp>
#include <tine/scope.hpp>
#include <tine/semaphore.hpp>
#include <tine/settings.hpp>
#include <tine/shared_future.hpp>
#include <tine/simulation.hpp>
#include <tine/sleep.hpp>
#include <tine/submit.hpp>
#include <tine/tag.hpp>
#include <tine/task_graph.hpp>
#include <tine/task_group.hpp>
#include <tine/task_label.hpp>
#include <tine/task_queue.hpp>
#include <tine/timeout.hpp>
#include <tine/timer_clock.hpp>
#include <tine/timers.hpp>
#include <tine/when.hpp>
#include <tine/when_succeed.hpp>
#include <tine/work_stealing_pool.hpp>

/// @namespace tine
/// Every public name of tine: its executors, futures, coroutines and parallel algorithms.

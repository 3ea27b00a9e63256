// Makes the system misbehave for the whole test process, by standing in for C library functions.

#pragma once

#include <string>

namespace tine::test {

/// While it lives, pthread_create starts `allowed` more threads and then fails with EAGAIN.
class thread_shortage {
 public:
  explicit thread_shortage(int allowed = 0);
  ~thread_shortage();
  thread_shortage(const thread_shortage&) = delete;
  thread_shortage& operator=(const thread_shortage&) = delete;

  /// How many threads the latest shortage has refused.
  static int refusals();
};

/// From now on, open and fopen look for /proc/... below `folder`. Call it before starting threads.
void move_proc_below(const std::string& folder);

/// How many files have been looked for there.
int moved_proc_lookups();

}  // namespace tine::test

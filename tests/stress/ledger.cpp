#include "stress/ledger.hpp"

#include <iterator>

#include "stress/verdict.hpp"

namespace tine::test {

work_id ledger::open(int count) {
  const work_id first = opened_.fetch_add(count, std::memory_order_relaxed);
  require(first + count <= std::ssize(entries_), "the program outgrew its ledger");
  for (work_id work = first; work < first + count; ++work) {
    at(work).has_input = true;
  }
  return first;
}

void ledger::run(work_id work) {
  const unsigned before = add_mark(work, ran);
  require((before & ran) == 0, "work ran twice");
  require((before & struck_off) == 0, "work ran although it was refused or cancelled");
  require((before & released) == 0, "work ran after its callable was destroyed");
  require(at(work).has_input, "work did not see what was written before it was queued");
  at(work).has_output = true;
}

void ledger::strike_off(work_id first, int count) {
  for (work_id work = first; work < first + count; ++work) {
    require((add_mark(work, struck_off) & ran) == 0, "work that ran was refused or cancelled");
  }
}

void ledger::waive(work_id first, int count) {
  for (work_id work = first; work < first + count; ++work) {
    add_mark(work, waived);
  }
}

void ledger::allow_cancellation_by(work_id work, int executor_number) {
  at(work).cancellable_by = static_cast<std::uint8_t>(executor_number);
}

void ledger::expect_done(work_id first, int count) {
  for (work_id work = first; work < first + count; ++work) {
    require(at(work).has_output, "a wait returned before its work had run");
  }
}

void ledger::capture(work_id work) { at(work).is_captured = true; }

void ledger::release(work_id work) {
  require((add_mark(work, released) & released) == 0, "a callable was destroyed twice");
}

void ledger::audit(std::vector<std::uint64_t> cancelled, totals& sum) {
  for (work_id work = opened_.load(std::memory_order_relaxed); work-- > 0;) {
    const entry& seen = at(work);
    const unsigned marks = seen.marks.load(std::memory_order_relaxed);
    require(seen.is_captured == ((marks & released) != 0), "a callable was never destroyed");
    if ((marks & ran) != 0) {
      ++(seen.is_captured ? sum.tasks_run : sum.pieces_run);
      continue;
    }
    ++sum.not_run;
    if ((marks & (struck_off | waived)) == 0) {
      require(seen.cancellable_by != 0, "accepted work neither ran nor was cancelled");
      require(cancelled[seen.cancellable_by]-- > 0, "an executor dropped a task without counting");
    }
  }
}

}  // namespace tine::test

# ./dev stress. It is sourced by ./dev, whose functions it uses.

# The tests that ask tests/support for a size, by the program that holds them.
declare -rA full_count_tests=(
  [stealing/stealing_tests]='*.a_lock_may_be_held_*:*.tasks_that_wait_on_another_*:*.helping_nests_*:*.spares_take_blocked_*'
  [executors/executors_tests]='*.a_task_that_nobody_waits_for_*:*.destruction_runs_*:*.shutdown_refuses_outsiders_*:*.compensation_stops_*:*.spares_retire_*:*.a_full_queue_*:*.blocked_producers_*'
  [async/async_tests]='*.counts_stay_exact_*:random_mixes.*'
  [services/services_tests]='random_cancellation.*'
  [compat/compat_tests]='completable*:thread_pools.*:blocking_queues.*:traps.*'
  [dump/dump_tests]='*.groups_similar_*:*.is_safe_beside_*'
  [process/process_tests]='static_objects.use_tine_*:plugins.can_be_unloaded_*:*.leave_every_signal_*'
)

# Builds the test program at tests/$2 with the preset $1, and runs its tests that match $3.
run_matching_tests() {
  local -r preset=$1 program=$2 filter=$3
  cmake --build --preset "$preset" --target "${program##*/}" -- --quiet
  launch "$preset" "build/$preset/tests/$program" --gtest_brief=1 --gtest_filter="$filter"
}

stress_as_asked() {
  local preset=release minutes='' seed='' program
  local -i full_counts=$(($# == 0))
  while (($#)); do
    case ${1,,} in
      release | tsan | asan) preset=${1,,} ;;
      --full-counts) full_counts=1 ;;
      --seed)
        [[ ${2:-} =~ ^[0-9]{1,19}$ ]] || die "--seed takes a whole number, not '${2:-}'"
        seed=$2
        shift
        ;;
      *)
        [[ $1 =~ ^[0-9]{1,6}$ ]] ||
          die "stress takes whole minutes, release, tsan, asan, --seed N or --full-counts, not '$1'"
        minutes=$((10#$1))
        ;;
    esac
    shift
  done
  need_toolchain
  configure "$preset"

  export TINE_STRESS_SECONDS=$((${minutes:-1} * 60)) TINE_STRESS_FROM=$SRANDOM
  [[ -z $seed ]] || export TINE_STRESS_SEED=$seed
  run_matching_tests "$preset" stress/stress_tests 'stress.*'
  if ((full_counts)); then
    for program in "${!full_count_tests[@]}"; do
      TINE_FULL_COUNTS=1 run_matching_tests "$preset" "$program" "${full_count_tests[$program]}"
    done
  fi
}

"""The runners, and how each is started."""

import sys
from dataclasses import dataclass
from pathlib import Path

FLAGS = ("{program}", "--work={work}", "--size={size}", "--threads={threads}", "--paced")
POSITIONS = ("{program}", "{work}", "{size}", "{threads}")
# The throughput collector, on a heap that starts large enough.
JVM_OPTIONS = ("-XX:+UseParallelGC", "-Xms1g", "-Xmn256m", "-Xss64m", "-jar", *POSITIONS)
SERVICE = (sys.executable, str(Path(__file__).parents[1] / "service" / "run.py"), *POSITIONS)


@dataclass(frozen=True)
class Peer:
    program: str  # Within the build's perf directory.
    needs: str
    command: tuple[str, ...] = FLAGS
    warm_up_samples: int = 1
    warm_up_seconds: float = 0
    version: str = ".*"  # A pattern for what the runner must say that it is.

    def is_built(self, build: Path) -> bool:
        return (build / "perf" / self.program).exists()


PEERS = {
    "tine": Peer("run_tine", "the target run_tine"),
    "serial": Peer("run_serial", "the target run_serial"),
    "tbb": Peer("run_tbb", "micromamba or libtbb-dev"),
    "openmp": Peer("run_openmp", "a compiler with OpenMP"),
    "llvm_openmp": Peer("run_llvm_openmp", "a compiler with OpenMP, and micromamba or libomp-dev"),
    "taskflow": Peer("run_taskflow", "micromamba, or Taskflow 4 under TASKFLOW_ROOT"),
    "folly": Peer("run_folly", "micromamba"),
    "asio": Peer("run_asio", "libboost-dev"),
    "std_async": Peer("run_std_async", "the target run_std_async"),
    "rayon": Peer("rayon/target/release/run_rayon", "cargo and librust-rayon-dev", POSITIONS),
    "jdk": Peer("run_jdk.jar", "JDK 17 or later", ("{newest_java}", *JVM_OPTIONS), 2, 1.0),
    "jdk25": Peer("run_jdk.jar", "a JDK to build it, and a JDK 25 from --jdk DIR or micromamba",
                  ("{jdk25}/bin/java", *JVM_OPTIONS), 2, 1.0, version=r"JDK 25\b.*"),
    "service": Peer("../docs/examples/server/server", "the target server", SERVICE),
    "gateway": Peer("../docs/examples/gateway/gateway", "the target gateway", SERVICE),
}

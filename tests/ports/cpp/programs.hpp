// Each program is a line-by-line port of the class of the same name in ../java.

#pragma once

namespace batch_job {
void main();
}
namespace crawler {
void main();
}
namespace pipeline {
void main();
}
namespace producer_consumer {
void main();
}
namespace scheduled_cache {
void main();
}

// A worker for the port that is linked into it.
#include "conformance/targets/worker/serve.h"

int main() { return lockstep::Serve(lockstep_get_port); }

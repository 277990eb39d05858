// Gives one of our own ports the name that a worker looks for. built_in.bzl says which.
#include PORT_HEADER

const lockstep_port* lockstep_get_port() { return lockstep::PORT_FUNCTION(); }

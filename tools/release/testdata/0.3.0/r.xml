<?xml version="1.0"?>
<testsuites name="lockstep" tests="1" failures="0" errors="0">
<testsuite name="avx2.mul int8" tests="1" failures="0" errors="0" skipped="0">
<testcase classname="avx2.mul int8" name="mul int8 a=3 b=3 seed=0" />
</testsuite>
</testsuites>

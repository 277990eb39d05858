<?xml version="1.0"?>
<testsuites name="lockstep" tests="1" failures="0" errors="0">
<testsuite name="avx2.add int8" tests="1" failures="0" errors="0" skipped="0">
<testcase classname="avx2.add int8" name="add int8 a=3 b=3 seed=0" />
</testsuite>
</testsuites>

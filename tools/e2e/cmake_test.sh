#!/bin/bash
# examples/cmake, with the archive in a folder whose name has spaces.
source tools/e2e/harness.sh

mkdir "an archive" project
tar --extract --file "$root/tools/archive/lockstep.tar.gz" -C "an archive"
cp "$root"/examples/{cmake/CMakeLists.txt,port/port.c} project/

# Beside the example: its port with the last rounding cut short, and the other ways to name a port.
sed 's/(half + high) >> shift/high >> shift/' project/port.c >project/wrong.c
cat >>project/CMakeLists.txt <<'EOF'
add_library(wrong OBJECT wrong.c)
target_link_libraries(wrong PRIVATE Lockstep::port_header m)
lockstep_port_test(wrong_gate PORT wrong ARGS --filter "add int8" --fail-fast)

add_library(shared SHARED port.c)
target_link_libraries(shared PRIVATE Lockstep::port_header m)
lockstep_port_test(shared_gate PORT shared ARGS --case "add int8 a=40 b=40")
lockstep_port_test(named_gate TARGET "port:$<TARGET_FILE:shared>" ARGS --case "rnn float c=3")
EOF

cmake -S project -B build "-DCMAKE_PREFIX_PATH=$("an archive/lockstep/lockstep" --share)" >log 2>&1 ||
  fail "CMake cannot configure it"
cmake --build build >log 2>&1 || fail "CMake cannot build it"
ctest --test-dir build --output-on-failure >log 2>&1 && fail "the broken port passed"
for test in port shared named; do grep -qE "${test}_gate \.+ +Passed" log || fail "${test}_gate did not pass"; done
grep -qE 'wrong_gate \.+\*+Failed' log || fail "wrong_gate did not fail"
grep -q '^FAIL port:.*add int8' log || fail "the failure is not explained"

echo 'lockstep_port_test(neither ARGS --seed 1)' >>project/CMakeLists.txt
cmake build >log 2>&1 && fail "a test with no port was registered"
grep -q 'usage: lockstep_port_test' log || fail "the usage is not shown"

mkdir versions
cat >versions/CMakeLists.txt <<'EOF'
cmake_minimum_required(VERSION 3.19)
project(versions NONE)
find_package(Lockstep ${WANTED} REQUIRED)
EOF
finds() { cmake -S versions -B "versions/$1" "-DWANTED=$1" "-DCMAKE_PREFIX_PATH=$PWD/an archive/lockstep/share" >log 2>&1; }
for wanted in '' 0.2 0.3 0.2...9; do finds "$wanted" || fail "CMake does not find version '$wanted'"; done
for wanted in 9 '0.2...<0.3'; do ! finds "$wanted" || fail "CMake finds version $wanted"; done

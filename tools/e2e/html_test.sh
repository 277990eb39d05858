#!/bin/bash
# Opens reports in headless Chromium, where html_test.js uses them as a reader does.
# The screenshots go to the test's undeclared outputs.
source tools/e2e/harness.sh

browse() {
  # No name resolves, so the page is offline. Chromium's sandbox does not run as root.
  local flags=(--headless --disable-gpu --no-first-run --no-proxy-server --disable-component-update
    --disable-background-networking '--host-resolver-rules=MAP * ~NOTFOUND' "--user-data-dir=$PWD/profile")
  [[ $EUID != 0 ]] || flags+=(--no-sandbox)
  HOME=$PWD DBUS_SESSION_BUS_ADDRESS=disabled: DBUS_SYSTEM_BUS_ADDRESS=disabled: \
    chromium "${flags[@]}" "${@:2}" "file://$PWD/$1" 2>log
}

# Usage: passes PAGE TEST [FLAG...]
passes() {
  { cat "$1" && echo "<script>$(<"$here/html_test.js")"$'\n'"run($2)</script>"; } >tested.html
  browse tested.html --dump-dom "${@:3}" >dom.html
  grep -o '<output>[^<]*' dom.html | tee outcome || true
  grep -q '^<output>passed' outcome || fail "$2"
}

hostile=$'</script><img src=x onerror="document.title=1"><!-- \'\e[31m'
expect 0 '' export 'add int32 a=5 b=5' --out "$hostile"
printf '%s' "$hostile" >"$hostile/error.txt"
expect 1 '' check "$hostile" --target "files:$hostile" --html hostile.html
passes hostile.html hostileText --blink-settings=preferredColorScheme=0

expect 2 '' check --target avx2 --case 'add int8 a=3' --filter lstm --html empty.html
passes empty.html emptyRun

expect 0 '' check "$samples/gru_step_int8.tflite" --model-input "$samples/gru_frames.npy" --carry output_1=h \
  --target litert-xnnpack --html model.html
passes model.html wholeModel

expect 1 '' check --shard 1/3 --json large.json --html large.html --target avx2 eigen reference \
  fault:{add-activation-dropped,output-always-batch-major,forget-bias-after-sigmoid,reset-ignored}
failures=$(grep -c '"status":"fail"' large.json)
results=$(grep -c '"status":' large.json)
passes large.html "() => largeRun($results, $failures)"
for scheme in dark=0 light=1; do
  browse large.html --window-size=1400,1800 "--blink-settings=preferredColorScheme=${scheme#*=}" \
    "--screenshot=$TEST_UNDECLARED_OUTPUTS_DIR/${scheme%=*}.png"
done

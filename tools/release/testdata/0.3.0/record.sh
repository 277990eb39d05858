#!/bin/bash
# How release 0.3.0 made this folder. It is a record: running it with a later Lockstep would pin
# nothing.
# Usage: record.sh LOCKSTEP CHECKOUT
cd "$(dirname "$0")" || exit
export LOCKSTEP_COMMAND=lockstep
ln -s "$("$1" --share)/workers" workers
cp "$2"/tools/e2e/{dispatching,scalable}_port.c "$2/models/lockstep_port.h" .

"$1" certify --target avx2 --out certificate \
  --scope 'fc int8|hybrid-asym i=17 c<9; mul|sub int8 elements=17; tanh|quantize int8|int16 elements=9; lstm float values=shut c=5 t=600'
"$1" certify --target litert-xnnpack --out certificate-graphs --scope 'graph gru int8 form=step c<17'
aarch64-linux-gnu-gcc -O2 -march=armv8.2-a+sve -DLONG_IS_WRONG -shared -fPIC scalable_port.c -o sve.so
"$1" certify --target port:sve.so --out certificate-lengths --scope 'elements>60 elements<70'
"$1" check --target port:sve.so --filter 'add float32 !broadcast act=none elements>60 elements<70' --no-follow --json lengths.json

# With cases that follow the code paths.
cc -O2 -shared -fPIC -iquote "$2" dispatching_port.c -o port.so -lm -I. -fsanitize-coverage=trace-pc,trace-cmp '-DTAKEN=s->cells==3'
check=("$1" check --target port:port.so --filter 'rnn float c<5 i<5 t=1 b=1')
"${check[@]}" --json whole.json
for shard in 1 2; do "${check[@]}" --shard $shard/2 --json shard-$shard.json; done
"$1" check --target avx2 --case 'mul int8 a=3' --json r.json --junit r.xml --markdown r.md --html r.html
"$1" fuzz --target fault:mul-ties-up --filter 'mul int8 bytes<900 !invalid' --cases 300 --seed 3 --out findings

"$1" export --out export 'fc int8 i=3 c=2 per_channel' 'tanh float32 a=3 file=outside' 'gru float form=step t=2 i=2 c=2'
"$1" identify --target fault:quantize-ties-to-even --filter 'quantize int8 from=float32' --out identified.toml
printf 'format = 1\nfc = "twice"\ntanh = "polynomial"\n' >choices.toml
rm workers ./*.[ch] ./*.so

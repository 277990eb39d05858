#!/bin/bash
# --input and files: take arrays as NumPy's users save them, but no output is rounded into a pass.
source tools/e2e/harness.sh

# Usage: numpy STATEMENTS
numpy() { /usr/bin/python3 -c "import os, zipfile, numpy as np; $1"; }

# Usage: is_input FOLDER FILE...  The files give the case the inputs that it was exported with.
is_input() {
  rm -rf again
  expect 0 '' export "$1/model.tflite" --input "${@:2}" --out again
  for file in "$1"/call0_tensor*.npy; do
    cmp "$file" again/*/"${file##*/}" || fail "${*:2} is another input"
  done
}

expect 0 '' export 'rnn float b=1 t=3 i=4 c=5 time_major calls=run' --out rnn
numpy 'x = np.load("rnn/call0_tensor0.npy").astype("f2"); np.save("rnn/call0_tensor0.npy", x.astype("f4"))
np.save("half", x); np.save("double", np.asfortranarray(x.astype(">f8"))); np.save("one", x[:, 0])
np.savez("plain", x); np.savez_compressed("named", labels=np.array([{}]), x=x); np.savez("sole", frames=x)
np.save("huge", x.astype("f8") * 1e300); np.savez("two", u=x, v=x); np.save("complex", x * 1j)'
for file in half.npy double.npy one.npy plain.npz named.npz sole.npz; do is_input rnn $file; done
input=(check rnn/model.tflite --target avx2 --input)
expect 2 "a value that 'x' (float32[3,1,4]) cannot have" "${input[@]}" huge.npy
expect 2 'but it got two.npz[u], two.npz[v]' "${input[@]}" two.npz
expect 2 'must hold real numbers' "${input[@]}" complex.npy
head -c 200 plain.npz >cut.npz
expect 2 'cut.npz: the .npz archive is truncated or damaged' "${input[@]}" cut.npz
numpy 'b = bytearray(open("plain.npz", "rb").read()); b[200] ^= 1; open("flipped.npz", "wb").write(b)
z = zipfile.ZipFile("bomb.npz", "w", zipfile.ZIP_DEFLATED); z.writestr("x.npy", "0"); z.filelist[0].file_size = 1 << 40; z.close()'
expect 2 'flipped.npz[arr_0]: the .npz archive is truncated or damaged' "${input[@]}" flipped.npz
expect 2 'past the limit of 512 MiB' "${input[@]}" bomb.npz

expect 0 '' export 'add int32 a=2x3 b=3 calls=run' --out add
numpy 'a, b = (np.load(f"add/call0_tensor{i}.npy").astype("i8") for i in (0, 1))
np.savez("names", b=b, a=a); np.savez("order", a, b * 1.0); np.save("a", a); np.savez("b", b); np.save("halves", b + 0.5)'
for files in names.npz order.npz 'a.npy b.npz'; do
  # shellcheck disable=SC2086  # the last has two words
  is_input add $files
done
expect 2 'cannot have' check add/model.tflite --target avx2 --input a.npy halves.npy

expect 0 '' export 'add int8 a=3 b=3 const=b calls=run' --out int8
numpy 'np.save("reals", [-1e30, 0, 1e30]); np.save("codes", [1, 2, 3])'
expect 0 '2 of its 3 values lie outside' export int8/model.tflite --input reals.npy --out clipped
numpy 'import glob; assert list(np.load(*glob.glob("clipped/*/call0_tensor*.npy"))[::2]) == [-128, 127]'
expect 2 'could be codes or real values' check int8/model.tflite --target avx2 --input codes.npy

# Usage: device STATUS TEXT STATEMENTS  They save the results of $recipe, which are y, h and c.
device() {
  rm -rf board
  expect 0 '' export "$recipe calls=run" --out board
  numpy "os.chdir('board'); y, h, c = (np.load(f) if os.path.exists(f) else None
  for f in ['call0_expected%s.npy' % s for s in ('', '_h', '_c')]); $3"
  expect_statuses "$([[ $1 == pass ]] && echo 0 || echo 1)" "$1" "$2" files:board board
}

recipe='lstm float b=1 t=3 i=4 c=5'
device pass '' 'np.save("output0", y[0].astype(">f8")); np.save("output0_h", h[0]); np.savez("output0_c", c)'
device pass '' 'np.savez_compressed("output0", c=c, y=y, h=h)'
device pass '' 'np.savez("outputs", output0=y, output0_c=c)'
device fail '' 'np.savez("output0", y, c, h)'
device fail 'output0.npz[cell] is none of y, h, c' 'np.savez("output0", y=y, cell=c)'
device fail 'outputs.npz[c] is none of' 'np.savez("outputs", output0=y, c=c)'
device fail 'remove the stale one' 'np.save("output0", y); np.savez("output0", y)'
device fail 'both unsupported.txt and outputs' 'np.savez("output0", y); open("unsupported.txt", "w")'
device fail 'call 0, step 0' 'np.save("output0", y.astype("f2"))'
recipe='add float32 a=1x40 b=1x40'
device pass '' 'np.save("output0", [float("%.9g" % v) for v in y[0]])'
device fail 'cannot have' 'np.save("output0", y.astype("f8") * (1 + 2.0 ** -30))'
recipe='add float16 a=40 b=40'
device pass '' 'np.save("output0", y.astype("f4"))'
device fail 'cannot have' 'np.save("output0", y.astype("f4") * (1 + 2.0 ** -14))'
recipe='add int8 a=40 b=1x1'
device pass '' 'np.save("output0", y.tolist())'
device pass '' 'np.save("output0", y * 1.0)'
device fail 'cannot have' 'np.save("output0", y + 0.25)'
device fail 'cannot have' 'np.save("output0", y.astype("i4") + 256)'
device fail 'int8[40]' 'np.save("output0", y[0])'

# An error or a missing output fails in every mode, unless the device declines.
later=({birnn,bilstm,rnn-step,lstm-step}' float')
expect 0 '' export "${later[@]}" --out later
expect_statuses 1 'fail fail fail fail' 'output0.npy: No such file' files:later later
for folder in later/*/; do echo 'no such kernel' >"$folder/error.txt"; done
expect_statuses 1 'fail fail fail fail' 'no such kernel' files:later later
expect 0 '' export "$one_case" 'rnn-step float' --out mixed
cp mixed/000001-*/call0_expected.npy "$(echo mixed/000001-*)/output0.npy"
expect_statuses 1 'pass fail' '' files:mixed mixed
echo '{"format": 1, "scope": "add"}' >mixed/target.json
expect_statuses 0 'pass unsupported' '' files:mixed mixed
rm mixed/target.json
touch "$(echo mixed/000002-*)/unsupported.txt"
expect_statuses 0 'pass unsupported' '' files:mixed mixed

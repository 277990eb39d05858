package(default_visibility = ["//:tools_layer"])

filegroup(
    name = "adapters",
    srcs = glob([
        "*.py",
        "*.sh",
        "requirements/*.txt",
    ]) + [
        "lockstep_wire.zip",
        "no_operators.bin",
    ],
)

# The code for message.fbs. A user's Python may lack the FlatBuffers library, or have a version that
# its runtime counts on, so ours lies inside this package. A fixed date makes the zip reproducible.
genrule(
    name = "wire",
    srcs = ["//conformance/targets/protocol:message.fbs"],
    outs = ["lockstep_wire.zip"],
    cmd = """
        package=$$(mktemp -d)/lockstep_wire
        install -D -m 644 -t $$package/flatbuffers /usr/lib/python3/dist-packages/flatbuffers/*.py
        flatc --python --gen-onefile -o $$package $<
        sed -i 's/^import flatbuffers/from . &/; s/^from flatbuffers/from .flatbuffers/' $$package/*.py
        mv $$package/message_generated.py $$package/__init__.py
        find $$package -exec touch -d 1980-01-01 {} +
        /usr/bin/python3 -m zipfile --create $@ $$package
        rm -r $${package%/*}
    """,
)

# A model whose one tensor, a float32 of shape [1], is its input and its output.
genrule(
    name = "no_operators",
    srcs = ["//models/formats:schema.fbs"],
    outs = ["no_operators.bin"],
    cmd = """
        echo '{
            version: 3, operator_codes: [], buffers: [{}],
            subgraphs: [{tensors: [{shape: [1]}], inputs: [0], outputs: [0], operators: []}]
        }' >$(@D)/no_operators.json
        flatc --binary -o $(@D) $< $(@D)/no_operators.json
    """,
)

filegroup(
    name = "waivers",
    srcs = glob(
        ["waivers/*.toml"],
        allow_empty = True,
    ),
)

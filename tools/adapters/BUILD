package(default_visibility = ["//:tools_layer"])

filegroup(
    name = "adapters",
    srcs = glob([
        "*.py",
        "*.sh",
        "requirements/*.txt",
    ]) + ["no_operators.bin"],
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

package(default_visibility = ["//:tools_layer"])

filegroup(
    name = "adapters",
    srcs = glob([
        "*.py",
        "*.sh",
        "requirements/*.txt",
    ]),
)

filegroup(
    name = "waivers",
    srcs = glob(
        ["waivers/*.toml"],
        allow_empty = True,
    ),
)

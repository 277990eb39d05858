load("//tools/toolchain:folder.bzl", "cc_folder")

package(default_visibility = ["//:conformance_and_above"])

cc_folder(
    generated = ["html_page.h"],
    deps = [
        "//base:json",
        "//conformance:version",
        "//conformance/judge",
        "//tools/third_party:pugixml",
    ],
)

genrule(
    name = "html_page",
    srcs = glob(["html/*"]),
    outs = ["html_page.h"],
    cmd = "$(location embed_page.sh) $(location html/page.html) >$@",
    tools = ["embed_page.sh"],
)

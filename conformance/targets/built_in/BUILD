load(":built_in.bzl", "built_in_worker")

package(default_visibility = ["//:conformance_and_above"])

built_in_worker(
    name = "reference",
    function = "reference::Port",
    header = "reference/reference.h",
    library = "//reference",
)

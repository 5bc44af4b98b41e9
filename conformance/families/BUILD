cc_library(
    name = "list",
    textual_hdrs = ["all.inc"],
    visibility = [
        "//conformance/planted:__pkg__",
        "//conformance/suite:__pkg__",
    ],
)

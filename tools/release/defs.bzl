"""Rules that gather a release."""

load("@bazel_tools//tools/cpp:toolchain_utils.bzl", "find_cpp_toolchain", "use_cpp_toolchain")

def _static_library_impl(ctx):
    objects = []
    for linker_input in ctx.attr.library[CcInfo].linking_context.linker_inputs.to_list():
        for library in linker_input.libraries:
            objects += library.pic_objects or library.objects
    output = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.run(
        executable = find_cpp_toolchain(ctx).ar_executable,
        # q, since objects from different folders share names.
        arguments = ["qcsD", output.path] + [each.path for each in objects],
        inputs = objects,
        outputs = [output],
    )
    return [DefaultInfo(files = depset([output]))]

static_library = rule(
    implementation = _static_library_impl,
    doc = "One .a with a library and all of Karat that it depends on.",
    attrs = {"library": attr.label(providers = [CcInfo], mandatory = True)},
    toolchains = use_cpp_toolchain(),
)

def _archive_impl(ctx):
    runfiles = ctx.attr.program[DefaultInfo].default_runfiles
    program = ctx.attr.program[DefaultInfo].files_to_run.executable
    places = {"lib/karat/karat": program}
    for file in runfiles.files.to_list():
        if file != program:
            places["lib/karat/karat.runfiles/karat/" + file.short_path] = file
    for link in runfiles.root_symlinks.to_list():
        places["lib/karat/karat.runfiles/" + link.path] = link.target_file
    for target, folder in ctx.attr.files.items():
        for file in target.files.to_list():
            places[folder.removesuffix("/...") + "/" + (file.short_path if folder.endswith("/...") else file.basename)] = file

    listing = ctx.actions.declare_file(ctx.label.name + ".listing")
    ctx.actions.write(listing, "".join(["{} {}\n".format(file.path, place) for place, file in places.items()]))
    ctx.actions.run(
        executable = ctx.file.script,
        arguments = [listing.path, ctx.outputs.out.path],
        inputs = places.values() + [listing] + ctx.files.helpers,
        outputs = [ctx.outputs.out],
        use_default_shell_env = True,
    )

release_archive = rule(
    implementation = _archive_impl,
    doc = "A program with its runfiles, and other files, as pack.sh arranges them.",
    attrs = {
        "files": attr.label_keyed_string_dict(
            allow_files = True,
            doc = "The folder for each. One that ends in /... keeps the files' own folders below it.",
        ),
        "helpers": attr.label_list(allow_files = True, doc = "What the script runs."),
        "out": attr.output(mandatory = True),
        "program": attr.label(mandatory = True),
        "script": attr.label(allow_single_file = True, mandatory = True),
    },
)

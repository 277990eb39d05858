"""Gathers files into the folders that Lockstep looks for beside its binary."""

_FOLDERS = ["adapters", "cmake", "firmware", "include", "profiles", "samples", "waivers", "workers"]

def _share_tree(ctx):
    links = []
    for folder in _FOLDERS:
        for file in getattr(ctx.files, folder):
            # Only the firmware keeps its subfolders.
            name = file.short_path.split("/firmware/")[-1] if folder == "firmware" else file.basename
            link = ctx.actions.declare_file(folder + "/" + name)
            ctx.actions.symlink(output = link, target_file = file)
            links.append(link)
    return DefaultInfo(files = depset(links), runfiles = ctx.runfiles(links))

share_tree = rule(
    implementation = _share_tree,
    attrs = {folder: attr.label_list(allow_files = True) for folder in _FOLDERS},
)

exports_files([
    "launcher.py",
    "wheel_file.py",
])

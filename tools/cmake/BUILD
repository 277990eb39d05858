exports_files(["LockstepConfig.cmake"])

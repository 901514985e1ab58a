tilecheck_folder(USES oracle devices/cpu OPTIMISED)

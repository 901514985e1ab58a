tilecheck_folder(USES devices/cpu OPTIMISED)

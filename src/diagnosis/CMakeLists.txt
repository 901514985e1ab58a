tilecheck_folder(USES random devices/cpu)

tilecheck_folder(USES cases devices/cpu)

tilecheck_folder(USES spec OPTIMISED)

tilecheck_folder(USES support)

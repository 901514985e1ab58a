tilecheck_folder(USES spec)

tilecheck_folder(USES runner)

tilecheck_folder(USES report pipeline check)

tilecheck_folder(USES program)

tilecheck_folder(USES devices diagnosis)

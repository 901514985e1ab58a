tilecheck_folder(USES kernel)

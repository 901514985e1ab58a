tilecheck_folder(USES job compile)

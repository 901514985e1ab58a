tilecheck_folder(USES caps)

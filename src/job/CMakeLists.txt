tilecheck_folder(USES caps worker)

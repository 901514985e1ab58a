tilecheck_folder(USES job oracle)

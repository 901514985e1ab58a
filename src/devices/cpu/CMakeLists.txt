tilecheck_folder(USES job OPTIMISED)

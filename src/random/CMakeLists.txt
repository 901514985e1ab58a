tilecheck_folder(USES cases OPTIMISED)

tilecheck_folder(USES dxil devices/cpu pipeline)

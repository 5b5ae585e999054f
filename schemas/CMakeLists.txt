foreach(name IN ITEMS suite results comparison fleet tuned journal doctor)
  configure_file(${name}.schema.json "${ASSAY_DATA_FOLDER}/schemas/${name}.schema.json" COPYONLY)
endforeach()

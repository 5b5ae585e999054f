foreach(name IN ITEMS suite results comparison history fleet links tuned journal doctor)
  configure_file(${name}.schema.json "${ASSAY_DATA_FOLDER}/schemas/${name}.schema.json" COPYONLY)
endforeach()

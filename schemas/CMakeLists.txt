foreach(name IN ITEMS suite results comparison fleet)
  configure_file(${name}.schema.json "${ASSAY_DATA_FOLDER}/schemas/${name}.schema.json" COPYONLY)
endforeach()

farside_command(LIBRARIES farside_sim)
if(TARGET farside_preload)
  add_dependencies(farside farside_preload)
endif()

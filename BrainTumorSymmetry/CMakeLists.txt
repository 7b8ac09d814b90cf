file(GLOB_RECURSE scripts RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS
  BrainTumorSymmetryLib/*.py
  brain_tumor_symmetry/*.py
  )
file(GLOB_RECURSE resources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS
  Resources/*
  brain_tumor_symmetry/*.jinja
  brain_tumor_symmetry/*.npz
  brain_tumor_symmetry/*.onnx
  brain_tumor_symmetry/*.txt
  )

slicerMacroBuildScriptedModule(
  NAME BrainTumorSymmetry
  SCRIPTS BrainTumorSymmetry.py ${scripts}
  RESOURCES ${resources}
  WITH_GENERIC_TESTS
  )

foreach(name FollowUp Hemispheres Patches RoughSets Texture)
  slicerMacroBuildScriptedModule(
    NAME BrainTumorSymmetry${name}
    SCRIPTS BrainTumorSymmetry${name}.py
    WITH_GENERIC_TESTS
    )
endforeach()

if(BUILD_TESTING)
  foreach(name "" FollowUp Hemispheres Patches RoughSets Texture)
    slicer_add_python_unittest(SCRIPT BrainTumorSymmetry${name}.py)
  endforeach()
endif()

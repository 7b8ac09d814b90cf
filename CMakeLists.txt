cmake_minimum_required(VERSION 3.28.0...3.28.0 FATAL_ERROR)

project(BrainTumorSymmetry)

set(EXTENSION_HOMEPAGE "")
set(EXTENSION_CATEGORY "Segmentation")
set(EXTENSION_CONTRIBUTORS "The BrainTumorSymmetry contributors")
set(EXTENSION_DESCRIPTION "Finds, outlines and measures brain tumors in MRI. Research software, not a medical device.")
set(EXTENSION_ICONURL "")
set(EXTENSION_SCREENSHOTURLS "")
set(EXTENSION_DEPENDS "NA")

find_package(Slicer REQUIRED)
include(${Slicer_USE_FILE})

add_subdirectory(BrainTumorSymmetry)

include(${Slicer_EXTENSION_GENERATE_CONFIG})
include(${Slicer_EXTENSION_CPACK})

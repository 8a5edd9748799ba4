# The folder that serves as FREESURFER_HOME: what scripts, MNE and nipype look for there.
set(home ${PROJECT_BINARY_DIR}/share/gyrus-home)
set(colours ${PROJECT_SOURCE_DIR}/data/colours)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${colours}/aseg.txt ${colours}/wmparc.txt)

# nipype takes the number after "-v" for FreeSurfer's version, and expects that version's files.
file(WRITE ${home}/build-stamp.txt "gyrus-${PROJECT_VERSION}-as-freesurfer-v7.4.1\n")
file(WRITE ${home}/SetUpFreeSurfer.sh [[export PATH="$FREESURFER_HOME/../../libexec/gyrus:$PATH"]] "\n")
if(NOT SKBUILD)
  file(CREATE_LINK ../../libexec/gyrus ${home}/bin SYMBOLIC)
endif()

foreach(name mni305.cor.mgz RB_all_2020-01-02.gca RB_all_withskull_2020_01_02.gca
    RB_all_2016-05-10.vc700.gca RB_all_withskull_2016-05-10.vc700.gca
    lh.folding.atlas.acfb40.noaparc.i12.2016-08-02.tif rh.folding.atlas.acfb40.noaparc.i12.2016-08-02.tif
    lh.DKaparc.atlas.acfb40.noaparc.i12.2016-08-02.gcs rh.DKaparc.atlas.acfb40.noaparc.i12.2016-08-02.gcs)
  file(WRITE ${home}/average/${name} "This name stands for gyrus's own atlas, so that scripts need no change.\n")
endforeach()

file(READ ${colours}/aseg.txt aseg)
file(READ ${colours}/wmparc.txt wmparc)
# A region of the cortex has the number of its white matter less 2000, and the opposite colour.
set(cortex "# The regions of the cortex\n")
string(REGEX MATCHALL "[0-9]+ +wm-[^\n]+" white_matter_rows "${wmparc}")
foreach(row IN LISTS white_matter_rows)
  string(REGEX MATCH "([0-9]+) +wm-([^ ]+) +([0-9]+) +([0-9]+) +([0-9]+)" row "${row}")
  math(EXPR id "${CMAKE_MATCH_1} - 2000")
  math(EXPR red "255 - ${CMAKE_MATCH_3}")
  math(EXPR green "255 - ${CMAKE_MATCH_4}")
  math(EXPR blue "255 - ${CMAKE_MATCH_5}")
  string(APPEND cortex "${id}  ctx-${CMAKE_MATCH_2}  ${red} ${green} ${blue}  0\n")
endforeach()
file(WRITE ${home}/FreeSurferColorLUT.txt "${aseg}${cortex}${wmparc}")
file(WRITE ${home}/ASegStatsLUT.txt "${aseg}")
file(WRITE ${home}/WMParcStatsLUT.txt "${wmparc}")
file(WRITE ${home}/SubCorticalMassLUT.txt
  "0 Unknown 0 0 0 0\n127 Right-Hemisphere 0 170 90 0\n255 Left-Hemisphere 240 200 40 0\n")

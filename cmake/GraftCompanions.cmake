# graft_copy_companions(<executable target>)
# Puts the framework's native module and Graft.Runtime.dll beside a host, where the static library looks for them.
function(graft_copy_companions host)
    get_target_property(companions Graft::static GRAFT_COMPANIONS)
    if(companions)
        add_custom_command(TARGET ${host} POST_BUILD
            COMMAND ${CMAKE_COMMAND} -E copy_if_different ${companions} $<TARGET_FILE_DIR:${host}>
            VERBATIM)
    endif()
    foreach(maker graft_managed graft_framework_module)
        if(TARGET ${maker})
            add_dependencies(${host} ${maker})
        endif()
    endforeach()
endfunction()

# find_package(Karat) gives Karat::port, which is the headers alone; Karat::reference; the command,
# as Karat::karat; and those of Karat::x86, Karat::opencl and Karat::cuda that this release has.
if(TARGET Karat::port)
  return()
endif()
get_filename_component(_karat_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

add_library(Karat::port INTERFACE IMPORTED)
set_target_properties(Karat::port PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${_karat_prefix}/include")

add_executable(Karat::karat IMPORTED)
set_target_properties(Karat::karat PROPERTIES IMPORTED_LOCATION "${_karat_prefix}/bin/karat")

function(_karat_library name file)
  if(EXISTS "${_karat_prefix}/lib/${file}")
    add_library(Karat::${name} STATIC IMPORTED)
    set_target_properties(Karat::${name} PROPERTIES
      IMPORTED_LOCATION "${_karat_prefix}/lib/${file}"
      INTERFACE_LINK_LIBRARIES "Karat::port;m;${ARGN}")
  endif()
endfunction()

_karat_library(reference libkarat.a)
_karat_library(x86 libkarat_x86.a gomp)
_karat_library(opencl libkarat_opencl.a OpenCL)
# This target is from find_package(CUDAToolkit).
_karat_library(cuda libkarat_cuda.a CUDA::cudart_static stdc++)

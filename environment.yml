# Everything that Tyndall is built and tested with, from conda-forge, for systems other than Debian.
name: tyndall
channels:
  - conda-forge
  - nodefaults
dependencies:
  - binutils
  - cmake >=4.4
  - gxx >=16
  - ninja
  - assimp >=6
  - cli11 >=2.7
  - embree >=4.4
  - fmt >=12
  - libhwy >=1.4
  - libopencolorio >=2.5
  - libopenimageio >=3.1
  - nlohmann_json >=3.12
  - openexr >=3.4
  - tbb-devel >=2023
  - tomlplusplus >=3.3
  - zlib
  # The viewer and the plug-ins
  - font-inter
  - fontconfig
  - freetype
  - glfw >=3.5
  - imgui >=1.92.8
  - libgl-devel
  - libjpeg-turbo
  - libpng
  - pkg-config
  - vulkan-headers # Dear ImGui's CMake package asks for them.
  # The Python module and the tests
  - gmock
  - gtest >=1.17
  - numpy
  - pip
  - pytest
  - python >=3.15
  - pip:
      - mypy
      - nanobind>=3.1,<4
      - OpenEXR
      - openjd-cli
      - pillow

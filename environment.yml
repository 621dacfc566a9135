# Everything that Tyndall is built and tested with, from conda-forge, for systems other than Debian.
name: tyndall
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler
  - cmake >=3.25
  - ninja
  - assimp
  - cli11
  - embree >=4,<5
  - fmt
  - libhwy >=1.4,<2
  - nlohmann_json
  - libopencolorio
  - openexr >=3.4,<4
  - libopenimageio >=3,<4
  - tbb-devel
  - tomlplusplus
  - zlib
  # The viewer and the plug-ins
  - fontconfig
  - freetype
  - glfw
  - imgui 1.90.*
  - libgl-devel
  - libjpeg-turbo
  - libpng
  - pkg-config
  # The Python module and the tests
  - gmock
  - gtest
  - numpy
  - pip
  - pytest
  - python 3.13.*
  - pip:
      - mypy
      - nanobind>=3.1,<4
      - openjd-cli

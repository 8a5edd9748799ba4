# A user's project, which test_install.py builds against an install.
cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES CXX)
find_package(gyrus 0.1 REQUIRED)
add_executable(user main.cc)
target_link_libraries(user PRIVATE gyrus::gyrus)

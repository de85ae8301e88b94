"""Packages a local copy of Eigen under the names that ConanCenter's recipe gives it."""

from conan import ConanFile
from conan.tools.files import copy


class Eigen(ConanFile):
    name, version, package_type = "eigen", "3.4.0", "header-library"

    def package(self):
        copy(self, "include/eigen3/*", self.source_folder, self.package_folder)

    def package_info(self):
        self.cpp_info.set_property("cmake_file_name", "Eigen3")
        self.cpp_info.set_property("cmake_target_name", "Eigen3::Eigen")
        self.cpp_info.includedirs = ["include/eigen3"]
        self.cpp_info.bindirs = self.cpp_info.libdirs = []

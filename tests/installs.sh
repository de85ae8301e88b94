#!/usr/bin/env bash
# Installs pysom by every route, each into a clean environment outside the checkout, and runs its
# main job there. `make installs` calls it. The git route installs what is committed.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# try NAME HAS_OPENMP PIP_ARGUMENTS... If NAME is that of an extra, it is expected to be installed.
try() {
  local name=$1 has_openmp=$2
  shift 2
  python -m venv "$name"
  "$name/bin/pip" install --verbose "$@" >"$name.log" 2>&1 || { tail -40 "$name.log"; exit 1; }
  "$name/bin/python" -c "from pysom import _core; assert _core.has_openmp() == $has_openmp"
  for example in classify_xml cluster_parse_trees draw_network; do
    "$name/bin/python" "$checkout/examples/$example.py" >"$name.out" 2>&1 || { cat "$name.out"; exit 1; }
  done
  "$name/bin/python" "$checkout/tests/extras.py" "$name"
  rm -r "$name" demo-output
  echo "ok: $name"
}

python -m build --outdir dist "$checkout" >build.log 2>&1 || { tail -40 build.log; exit 1; }
python -m zipfile --list dist/*.whl >wheel.txt
for needed in py.typed _core/__init__.pyi script/map.js; do grep -q "$needed" wheel.txt; done
if grep -E 'tests/|bench/|\.(cpp|hpp|pyx|pxi) ' wheel.txt; then exit 1; fi

try wheel True dist/*.whl
for extra in code vectors dask; do try "$extra" True "$(echo dist/*.whl)[$extra]"; done
try sdist True dist/*.tar.gz
try git True "git+file://$checkout"
CXX=clang++ try clang True dist/*.tar.gz
grep -q 'compiler identification is Clang' clang.log
try serial False dist/*.tar.gz -C cmake.define.PYSOM_OPENMP=OFF

# Conan gets its Eigen from a local package, so that no remote is needed.
export CONAN_HOME=$work/conan-home
mkdir eigen
cp -r "$(python -c 'import site; print(site.getsitepackages()[0])')/cmeel.prefix/include" eigen/
cp "$checkout/tests/eigen_recipe.py" eigen/conanfile.py
{
  conan profile detect
  conan export-pkg eigen --no-remote
  conan install "$checkout" --no-remote --output-folder generated
} >conan-setup.log 2>&1 || { cat conan-setup.log; exit 1; }
try conan True dist/*.tar.gz -C "cmake.define.CMAKE_TOOLCHAIN_FILE=$work/generated/conan_toolchain.cmake"
grep -q "Eigen .*: $work/generated" conan.log

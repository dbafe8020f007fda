#!/usr/bin/env bash
# Gradescope runs this once, to build the image that marks every submission.
set -euo pipefail
cd "$(dirname "$0")"

has() { "$1" -c "import sys, ensurepip; sys.exit(sys.version_info < (3, $2))" 2>/dev/null; }

# The installer of a newer Python needs 3.8, and Ubuntu 18.04 has only 3.6.
python=python3
if ! has python3 8; then
  if python3 -c 'import sys; sys.exit(sys.version_info >= (3, 8))'; then
    python=python3.8
  fi
  if command -v apt-get >/dev/null; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y "$python-venv" ca-certificates
  else
    dnf install -y "${python/./}"
  fi
fi

if ! has "$python" 11; then
  # Ubuntu 22.04 has Python 3.10, so get a newer one from conda-forge.
  "$python" -m venv installer
  installer/bin/pip install --no-cache-dir --upgrade pip
  installer/bin/pip install --no-cache-dir py-rattler==0.25.0
  installer/bin/python - <<'PYTHON'
import asyncio, os, rattler

async def main():
    packages = await rattler.solve(
        ["conda-forge"],
        ["python 3.12.*"],
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(packages, os.path.abspath("python"), show_progress=False)

asyncio.run(main())
os._exit(0)  # rattler's threads sometimes crash Python's usual shutdown
PYTHON
  python=python/bin/python
fi

"$python" -m venv venv
# An old system gets the newest versions that need no compiler there.
venv/bin/pip install --no-cache-dir --prefer-binary -r requirements.txt

# A kit that cannot start should fail now, and not on a student's work.
PYTHONPATH=$PWD/kit venv/bin/python -c 'import forwardprop.classroom.gradescope.run'

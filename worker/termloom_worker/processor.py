"""Settings that depend on the processor. They must be made before numpy is imported."""

import os
from pathlib import Path

_CPU_INFO = Path("/proc/cpuinfo")
_ZEN_4 = "AuthenticAMD\ncpu family\t: 25\n"


def avoid_slow_sorting() -> None:
    """On Zen 4, numpy's AVX2 sort is six times as fast as its AVX-512 sort."""
    if _CPU_INFO.exists() and _ZEN_4 in _CPU_INFO.read_text() and "NPY_ENABLE_CPU_FEATURES" not in os.environ:
        os.environ.setdefault("NPY_DISABLE_CPU_FEATURES", "X86_V4 AVX512_ICL AVX512_SPR")

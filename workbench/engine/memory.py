"""What a run may hold in memory."""

import ctypes
import platform

import numpy as np

from workbench.errors import SettingError

MAX_BYTES = 2_000_000_000


def require_memory(numbers: float, advice: str) -> None:
    """Refuse work that would hold this many float32 numbers at once."""
    if 4 * numbers > MAX_BYTES:
        raise SettingError(
            f"These settings need about {4 * numbers / 1e9:.1f} GB for this data, and the limit is "
            f"{MAX_BYTES / 1e9:g} GB. {advice}"
        )


def keep_heap() -> None:
    """Let each step reuse the memory of the last one, which is still in the processor's cache.

    glibc gives large freed blocks back to the system, and faulting them in again took a third of a run. Once
    it has seen a block of some size freed, it keeps all smaller ones. This one is never touched.
    """
    np.empty(16_000_000, np.uint8)


def release_heap() -> None:
    """Give back what runs have freed. glibc keeps it for each thread, so a long-lived window would swell."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)

"""Which builds of the engines' libraries are installed."""

import re
from importlib import metadata

# Each of these writes to the one `onnxruntime` folder.
RUNTIMES = ("onnxruntime", "onnxruntime-gpu", "onnxruntime-directml", "onnxruntime-openvino")


def installed_packages() -> dict[str, str]:
    """Versions by normalised name, read without importing anything."""
    found = {package.metadata["Name"]: package.version for package in metadata.distributions()}
    return {re.sub(r"[_.]", "-", name).lower(): version for name, version in found.items() if name}

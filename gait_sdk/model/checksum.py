"""Noticing a damaged ONNX file. Bytes changed inside the weights would otherwise load, and give wrong embeddings.

The checksum is the model's `doc_string` field, appended after all others. The file stays plain ONNX, and a tool that
edits it on purpose writes that field back in its usual place, where it is no longer checked.
"""

from hashlib import sha256

_HEAD = b"\x32\x47sha256:"  # protobuf field 6, 71 bytes long
_LENGTH = len(_HEAD) + 64


def seal(model: bytes) -> bytes:
    """A serialised ONNX model with its checksum."""
    return model + _HEAD + sha256(model).hexdigest().encode()


def is_damaged(model: bytes) -> bool:
    return model[-_LENGTH:].startswith(_HEAD) and seal(model[:-_LENGTH]) != model

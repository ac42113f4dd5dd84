"""Checkpoint → ONNX → TensorRT plan, and the parity check."""

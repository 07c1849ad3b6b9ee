"""The trainer for all architectures, and its data. It needs only torch, NumPy, pyarrow and safetensors."""

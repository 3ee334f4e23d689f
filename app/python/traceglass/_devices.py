"""Reading the bytes of tensors that are not in the host's memory."""

import torch


def copy_to_host(tensor: torch.Tensor, start: int, destination: memoryview) -> None:
    """Fill `destination` with the bytes of the tensor's storage from `start` on."""
    with torch._C._DisableTorchDispatch(), torch._C.DisableTorchFunction():
        storage = tensor.untyped_storage()
        # This raises for a tensor that only wraps others, and is null for one that is all zeros.
        if not storage.data_ptr():
            raise ValueError("the tensor has no bytes")
        source = torch.empty(0, dtype=torch.uint8, device=storage.device)
        source.set_(storage, start, (len(destination),), (1,))
        torch.frombuffer(destination, dtype=torch.uint8).copy_(source)

import pytest
import torch
from torch import nn

from ecmag.checkpoints.loading import load_model, load_tokenizer
from ecmag.inference.backends.onednn import use_onednn


@pytest.mark.skipif(not (torch.backends.mkl.is_available() and torch.backends.mkldnn.is_available()), reason="no MKL")
def test_onednn_takes_over_every_dense_layer_of_the_encoder_and_gives_the_same_logits(tiny_checkpoint):
    batch = load_tokenizer(tiny_checkpoint)(["semma padam", "", "waste movie " * 50], padding=True, return_tensors="pt")
    plain, swapped = load_model(tiny_checkpoint), use_onednn(load_model(tiny_checkpoint))
    names = [name for name, layer in plain.ecmag.encoder.named_modules() if isinstance(layer, nn.Linear)]
    assert len(names) == 12
    assert all(swapped.ecmag.encoder.get_submodule(name).weight.is_mkldnn for name in names)
    with torch.inference_mode():
        torch.testing.assert_close(swapped(**batch).logits, plain(**batch).logits)

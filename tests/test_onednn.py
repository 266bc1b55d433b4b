import numpy as np

from ecmag.checkpoints.loading import load_model, load_tokenizer
from ecmag.inference.backends.batching import TokenBackend, torch_runner
from ecmag.inference.backends.onednn import use_onednn


def test_onednn_layers_give_the_same_logits(tiny_checkpoint):
    comments, tokenizer = ["semma padam da", "", "waste movie " * 50], load_tokenizer(tiny_checkpoint)
    models = load_model(tiny_checkpoint), use_onednn(load_model(tiny_checkpoint))
    np.testing.assert_allclose(
        *(TokenBackend(tokenizer, torch_runner(model), budget=512)(comments) for model in models), atol=1e-5
    )

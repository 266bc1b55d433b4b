import pytest
import torch
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer, pipeline

from ecmag import ECMAGConfig, ECMAGForSequenceClassification

COMMENTS = ["", "a", "Padam semma mass 🔥", "படம் நல்லா இல்ல, waste of time and money, kandippa poga vendam"]


@pytest.fixture(params=["tiny_checkpoint", "tiny_ngram_checkpoint", "tiny_joined_checkpoint"])
def checkpoint(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def model(checkpoint):
    return AutoModelForSequenceClassification.from_pretrained(checkpoint)


@pytest.fixture
def tokenizer(checkpoint):
    return AutoTokenizer.from_pretrained(checkpoint)


def test_defaults_are_the_papers():
    config = ECMAGConfig()
    assert (config.filter_sizes, config.num_filters, config.gru_hidden_size) == ([3, 4, 5, 7, 9], 100, 32)
    assert (config.hidden_size, config.dropout, config.trainable_encoder_layers) == (768, 0.3, 0)
    assert config.labels == ["positive", "negative", "mixed", "neutral", "other_language"]


@pytest.mark.parametrize(
    "settings",
    [
        {"branches": []},
        {"branches": ["cnn"]},
        {"branches": ["ngram"]},
        {"encoder_layers": 13},
        {"attention_heads": 3},
        {"temperature": 0},
    ],
)
def test_bad_settings_are_refused_by_name(settings):
    with pytest.raises(ValueError, match=r"branch|encoder_layers|heads|temperature"):
        ECMAGConfig(**settings)


@pytest.mark.parametrize("side", ["left", "right"])
def test_logits_do_not_depend_on_padding_or_batch(model, tokenizer, side):
    alone = torch.cat([model(**tokenizer(text, return_tensors="pt")).logits for text in COMMENTS])
    together = model(**tokenizer(COMMENTS, padding="max_length", padding_side=side, return_tensors="pt")).logits
    torch.testing.assert_close(together, alone, atol=1e-5, rtol=0)
    assert len(alone[:, 0].unique()) == len(COMMENTS)


def test_pipeline_gives_calibrated_probabilities_of_named_labels(model, tokenizer):
    inputs = tokenizer(COMMENTS[2], return_tensors="pt")
    raw = model(**inputs).logits[0]
    model.config.logit_offsets, model.config.temperature = [0, 9.0, 0, 0, 0], 4.0
    [answer] = pipeline("text-classification", model=model, tokenizer=tokenizer)(COMMENTS[2])
    expected = ((raw + torch.tensor([0, 9.0, 0, 0, 0])) / 4).softmax(0)[1].item()
    assert answer == {"label": "negative", "score": pytest.approx(expected)}


def test_bare_model_loads_the_same_weights(checkpoint, model, tokenizer):
    inputs = tokenizer(COMMENTS, padding=True, return_tensors="pt")
    bare = AutoModel.from_pretrained(checkpoint)(**inputs)
    torch.testing.assert_close(bare.pooler_output, model.ecmag(**inputs).pooler_output)


def test_bfloat16_stays_close(model, tokenizer):
    inputs = tokenizer(COMMENTS, padding=True, return_tensors="pt")
    expected = model(**inputs).logits
    torch.testing.assert_close(model.bfloat16()(**inputs).logits.float(), expected, atol=0.05, rtol=0)


def test_every_trainable_weight_gets_a_gradient(model, tokenizer):
    inputs = tokenizer(COMMENTS, padding=True, return_tensors="pt")
    model.train()(**inputs, labels=torch.tensor([0, 1, 2, 3])).loss.backward()
    assert all(weight.grad.isfinite().all() for weight in model.parameters() if weight.requires_grad)


def test_other_language_is_given_exactly_where_the_language_is_foreign(tiny_ngram_checkpoint):
    model = AutoModelForSequenceClassification.from_pretrained(tiny_ngram_checkpoint)
    inputs = AutoTokenizer.from_pretrained(tiny_ngram_checkpoint)(COMMENTS, padding=True, return_tensors="pt")
    with torch.no_grad():
        model.fusion.weight[-1] = 0
        for index, language in enumerate(model.config.languages):
            model.ecmag.language_reader.head.bias.copy_(5 * torch.eye(7)[index])
            outputs = model(**inputs, output_language_logits=True)
            assert outputs.language_logits.argmax(1).tolist() == [index] * len(COMMENTS)
            assert (outputs.logits.argmax(1) == 4).tolist() == [language in ("hindi", "other")] * len(COMMENTS)


def test_training_on_sentiment_leaves_the_language_alone(tiny_ngram_checkpoint):
    model = AutoModelForSequenceClassification.from_pretrained(tiny_ngram_checkpoint)
    inputs = AutoTokenizer.from_pretrained(tiny_ngram_checkpoint)(COMMENTS, padding=True, return_tensors="pt")
    before = model(**inputs, output_language_logits=True)
    model(**inputs, labels=torch.tensor([4, 1, 2, 4])).loss.backward()
    torch.optim.Adam(model.parameters(), lr=0.1).step()
    after = model(**inputs, output_language_logits=True)
    assert torch.equal(after.language_logits, before.language_logits)
    assert not torch.allclose(after.logits, before.logits)


def test_new_labels_get_new_output_layers(model, tokenizer):
    model.reset_labels(["happy", "sad"])
    assert model(**tokenizer("super", return_tensors="pt")).logits.shape == (1, 2)
    assert model.config.label2id == {"happy": 0, "sad": 1}


def test_encoder_keeps_its_pretrained_weights_when_cut(tiny_encoder):
    model = ECMAGForSequenceClassification.from_encoder(str(tiny_encoder), encoder_layers=1)
    source = AutoModel.from_pretrained(tiny_encoder).state_dict()
    assert len(model.ecmag.encoder.encoder.layer) == 1
    assert all(torch.equal(weight, source[name]) for name, weight in model.ecmag.encoder.state_dict().items())
    assert all(weight.abs().max() < 10 for weight in model.parameters())


@pytest.mark.parametrize(("layers", "expected"), [(0, [0, 0, 0]), (1, [0, 0, 1]), (-1, [1, 1, 1])])
def test_freezing_survives_saving(tiny_encoder, tmp_path, layers, expected):
    model = ECMAGForSequenceClassification.from_encoder(str(tiny_encoder), trainable_encoder_layers=layers)
    model.save_pretrained(tmp_path)
    for each in (model, AutoModelForSequenceClassification.from_pretrained(tmp_path)):
        parts = [each.ecmag.encoder.embeddings, *each.ecmag.encoder.encoder.layer]
        assert [next(part.parameters()).requires_grad for part in parts] == expected


@pytest.mark.parametrize("branch", ["cnnt", "mhgru"])
def test_one_branch_runs_alone(tiny_encoder, branch):
    model = ECMAGForSequenceClassification.from_encoder(str(tiny_encoder), branches=[branch])
    assert model(torch.tensor([[0, 9, 2]]), output_branch_logits=True).branch_logits.shape == (1, 1, 5)


def test_cached_encoder_states_give_the_same_logits(tiny_checkpoint):
    model = AutoModelForSequenceClassification.from_pretrained(tiny_checkpoint)
    inputs = AutoTokenizer.from_pretrained(tiny_checkpoint)(COMMENTS, padding=True, return_tensors="pt")
    states = model.train().ecmag(**inputs).last_hidden_state
    cached = model.eval()(encoder_states=states, attention_mask=inputs["attention_mask"])
    torch.testing.assert_close(cached.logits, model(**inputs).logits)

"""What an engineer does with any other Hub model, on each kind of encoder."""

import shutil

import pytest
import torch
from peft import LoraConfig, PeftModel, get_peft_model
from transformers import AutoModelForSequenceClassification, AutoTokenizer, Trainer, TrainingArguments, pipeline

from ecmag import Classifier, ECMAGConfig, ECMAGError, ECMAGTokenizer

COMMENTS = ["super movie", "waste படம்", "good good bad", "mass"]
load = AutoModelForSequenceClassification.from_pretrained


@pytest.fixture(params=["tiny_checkpoint", "tiny_ngram_checkpoint", "tiny_joined_checkpoint"])
def checkpoint(request, tmp_path):
    """Calibrated, as trained models are."""
    folder = shutil.copytree(request.getfixturevalue(request.param), tmp_path / "calibrated")
    ECMAGConfig.from_pretrained(folder, logit_offsets=[0.3, 0, 0, 0, -0.3], temperature=2.0).save_pretrained(folder)
    return folder


@pytest.fixture(params=["tiny_checkpoint", "tiny_joined_checkpoint"])
def transformer(request):
    return request.getfixturevalue(request.param)


def batch(checkpoint):
    return AutoTokenizer.from_pretrained(checkpoint)(COMMENTS, padding=True, return_tensors="pt")


def fit(model, checkpoint, labels, folder, **settings):
    """Train with a plain Trainer, and return the loss before and after."""
    tokenizer = AutoTokenizer.from_pretrained(checkpoint)
    rows = [{**tokenizer(text), "label": label} for text, label in zip(COMMENTS, labels, strict=True)]
    args = TrainingArguments(folder, use_cpu=True, max_steps=12, learning_rate=0.02, save_strategy="no", **settings)
    trainer = Trainer(model, args, train_dataset=rows, eval_dataset=rows, processing_class=tokenizer)
    before = trainer.evaluate()["eval_loss"]
    trainer.train()
    return before, trainer.evaluate()["eval_loss"]


def test_a_plain_trainer_teaches_another_number_of_labels(checkpoint, tmp_path):
    model = load(checkpoint, num_labels=3, ignore_mismatched_sizes=True)
    before, after = fit(model, checkpoint, [0, 1, 2, 0], tmp_path)
    assert after < 0.9 * before
    model.save_pretrained(checkpoint)
    expected = model(**batch(checkpoint)).logits.softmax(1).detach().numpy()
    assert Classifier(checkpoint).predict_proba(COMMENTS) == pytest.approx(expected, abs=1e-4)


def test_new_names_for_as_many_labels_drop_the_calibration(checkpoint):
    config = load(checkpoint, id2label=dict(enumerate("abcde"))).config
    assert (config.logit_offsets, config.temperature, config.sure_confidence) == (None, 1.0, None)
    assert list(config.label2id) == list("abcde")


def test_the_same_labels_keep_the_calibration(checkpoint):
    assert load(checkpoint, num_labels=5).config.temperature == 2.0


@pytest.mark.parametrize("named", [True, False])
def test_several_labels_at_once_train_with_binary_cross_entropy(checkpoint, named):
    model = load(checkpoint, **({"problem_type": "multi_label_classification"} if named else {}))
    labels = torch.tensor([[1.0, 1, 0, 0, 1]] * len(COMMENTS))
    outputs = model(**batch(checkpoint), labels=labels)
    torch.testing.assert_close(
        outputs.loss, torch.nn.functional.binary_cross_entropy_with_logits(outputs.logits, labels)
    )


def test_regression_learns(checkpoint, tmp_path):
    model = load(checkpoint, num_labels=1, ignore_mismatched_sizes=True)
    before, after = fit(model, checkpoint, [2.0, -1.0, 0.5, 2.0], tmp_path)
    assert after < 0.8 * before
    assert len(model(**batch(checkpoint)).logits.unique()) == len(COMMENTS)


@pytest.mark.parametrize("problem_type", ["multi_label_classification", "regression"])
def test_classifier_refuses_other_problems(checkpoint, problem_type):
    load(checkpoint, problem_type=problem_type).save_pretrained(checkpoint)
    with pytest.raises(ECMAGError, match=f"is for {problem_type}.*pipeline"):
        Classifier(checkpoint)


@pytest.fixture
def adapted(checkpoint, tmp_path):
    """A model with LoRA, trained, whose adapter is saved in tmp_path/adapter."""
    model = load(checkpoint)
    targets = ["query_key_value"] if model.config.encoder_type == "ngram" else ["query", "value"]
    model = get_peft_model(model, LoraConfig(task_type="SEQ_CLS", r=2, target_modules=targets))
    fit(model, checkpoint, [0, 1, 2, 3], tmp_path)
    model.save_pretrained(tmp_path / "adapter")
    return model.eval()


def test_an_adapter_holds_all_that_was_trained(adapted, checkpoint, tmp_path):
    reloaded, inputs = PeftModel.from_pretrained(load(checkpoint), tmp_path / "adapter"), batch(checkpoint)
    torch.testing.assert_close(reloaded(**inputs).logits, adapted(**inputs).logits)


def test_a_merged_adapter_is_a_checkpoint_with_trained_heads_and_fusion(adapted, checkpoint, tmp_path):
    original, expected = load(checkpoint), adapted(**batch(checkpoint)).logits
    PeftModel.from_pretrained(load(checkpoint), tmp_path / "adapter").merge_and_unload().save_pretrained(tmp_path / "m")
    merged = load(tmp_path / "m")
    torch.testing.assert_close(merged(**batch(checkpoint)).logits, expected, atol=1e-4, rtol=0)
    assert not torch.equal(merged.fusion.weight, original.fusion.weight)
    assert not torch.equal(merged.heads["cnnt"].weight, original.heads["cnnt"].weight)


def test_hidden_states_come_when_the_config_asks(checkpoint):
    outputs = load(checkpoint, output_hidden_states=True)(**batch(checkpoint))
    assert len(outputs.hidden_states[-1]) == len(COMMENTS)
    torch.testing.assert_close(outputs.logits, load(checkpoint)(**batch(checkpoint)).logits)


def test_embeddings_stand_in_for_ids(transformer):
    model, inputs = load(transformer), AutoTokenizer.from_pretrained(transformer)(COMMENTS[:1], return_tensors="pt")
    expected = model(**inputs).logits
    embeddings = model.get_input_embeddings()(inputs.pop("input_ids"))
    torch.testing.assert_close(model(inputs_embeds=embeddings, **inputs).logits, expected)


@pytest.mark.parametrize("name", ["token_type_ids", "position_ids"])
def test_types_and_positions_reach_the_encoder(transformer, name):
    model, inputs = load(transformer, sure_confidence=None), batch(transformer)
    assert not torch.allclose(model(**inputs, **{name: inputs.attention_mask}).logits, model(**inputs).logits)


def test_added_tokens_get_embeddings_that_are_saved(transformer, tmp_path):
    model, tokenizer = load(transformer), AutoTokenizer.from_pretrained(transformer)
    tokenizer.add_tokens(["blockbuster"])
    model.resize_token_embeddings(len(tokenizer))
    for part in (model, tokenizer):
        part.save_pretrained(tmp_path)
    assert len(tokenizer) - 1 in AutoTokenizer.from_pretrained(tmp_path).encode("blockbuster")
    assert pipeline(model=str(tmp_path), task="text-classification")("blockbuster") == pipeline(
        "text-classification", model=model, tokenizer=tokenizer
    )("blockbuster")


def test_gradient_checkpointing_trains_the_encoder(transformer, tmp_path):
    model = load(transformer, trainable_encoder_layers=1)
    weight = model.ecmag.encoder.encoder.layer[-1].output.dense.weight
    before = weight.clone()
    fit(model, transformer, [0, 1, 2, 3], tmp_path, activation_checkpointing=True)
    assert model.is_activation_checkpointing
    assert not torch.equal(weight, before)


@pytest.mark.parametrize(
    "call",
    [
        lambda model, ids: model(inputs_embeds=torch.zeros(1, 3, 8)),
        lambda model, ids: model(ids, token_type_ids=torch.zeros_like(ids)),
        lambda model, ids: model(ids, position_ids=torch.zeros_like(ids)),
        lambda model, ids: model.resize_token_embeddings(600),
        lambda model, ids: model.gradient_checkpointing_enable(),
    ],
)
def test_what_makes_no_sense_for_ngrams_says_so(tiny_ngram_checkpoint, call):
    with pytest.raises(ValueError, match="is for transformer encoders"):
        call(load(tiny_ngram_checkpoint), batch(tiny_ngram_checkpoint).input_ids)


def test_offsets_into_rewritten_text_are_refused(checkpoint):
    with pytest.raises(NotImplementedError, match="return_offsets_mapping"):
        AutoTokenizer.from_pretrained(checkpoint)("padam 🔥", return_offsets_mapping=True)


def test_offsets_without_preprocessing_are_the_users(tiny_encoder):
    encoded = ECMAGTokenizer.from_pretrained(tiny_encoder)("good movie", return_offsets_mapping=True)
    assert encoded.offset_mapping[1:-1] == [(0, 4), (5, 10)]

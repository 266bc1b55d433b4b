"""ECMAG: an encoder read by a CNN branch and an attention and Bi-GRU branch, whose predictions are fused."""

from dataclasses import dataclass
from typing import Any, Self

import torch
from torch import Tensor, nn
from transformers import AutoConfig, PreTrainedModel
from transformers import initialization as init
from transformers.modeling_outputs import BaseModelOutputWithPooling, SequenceClassifierOutput
from transformers.utils import can_return_tuple

from .branches import BRANCH_CLASSES, LanguageReader, Mask, take
from .configuration_ecmag import ECMAGConfig
from .ngram_encoder import EvidenceTable, NgramEncoder
from .output_layers import (
    Fusion,
    OutputLayers,
    follow_language,
    infer_problem_type,
    load_without_prefix,
    mean_loss,
    save_without_prefix,
)
from .transformer_encoder import (
    counts_own_positions,
    layers_of,
    left_padding,
    new_encoder,
    positions_of,
    pretrained_encoder,
)


@dataclass
class ECMAGClassifierOutput(SequenceClassifierOutput):
    """On request, adds each branch's log-probabilities, shaped (batch, branch, label), and the languages' logits."""

    branch_logits: Tensor | None = None
    language_logits: Tensor | None = None


class ECMAGPreTrainedModel(PreTrainedModel):
    config_class = ECMAGConfig
    base_model_prefix = "ecmag"
    supports_gradient_checkpointing = True
    _supports_sdpa = True

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, Fusion):
            # Start as the branches' average, so that each branch's output is a prediction in its own right.
            count = module.in_features // module.out_features
            init.copy_(module.weight, torch.eye(module.out_features).repeat(1, count) / count)
            init.zeros_(module.bias)
            if module.is_tuned is not None:
                init.zeros_(module.is_tuned)
        elif isinstance(module, nn.Linear | nn.Conv1d):
            init.kaiming_uniform_(module.weight, a=5**0.5)
            init.zeros_(module.bias)
        elif isinstance(module, nn.GRU):
            for parameter in module.parameters():
                init.uniform_(parameter, -(module.hidden_size**-0.5), module.hidden_size**-0.5)
        elif isinstance(module, EvidenceTable):
            init.copy_(module.weight, nn.functional.pad(torch.randn_like(module.weight[:, 1:]) / 10, (0, 1), value=0.1))
        elif isinstance(module, nn.EmbeddingBag):
            init.normal_(module.weight, std=0.1)

    @classmethod
    def from_encoder(cls, name_or_path: str, *, revision: str | None = None, **settings: Any) -> Self:
        """New branches on a pretrained transformer, such as FacebookAI/xlm-roberta-base. Takes ECMAGConfig's fields."""
        encoder_config = AutoConfig.from_pretrained(name_or_path, revision=revision, trust_remote_code=False)
        config = ECMAGConfig(encoder_config=encoder_config, **settings)
        model = cls(config)
        model.base_model.encoder = pretrained_encoder(name_or_path, config.encoder_config, revision)
        config.encoder_config = model.base_model.encoder.config
        model.freeze_encoder()
        return model.eval()

    @classmethod
    def from_pretrained(cls, *args: Any, **kwargs: Any) -> Any:
        loaded = super().from_pretrained(*args, **kwargs)
        # Loading replaces every parameter with one that trains.
        (loaded[0] if isinstance(loaded, tuple) else loaded).freeze_encoder()
        return loaded

    def resize_token_embeddings(self, new_num_tokens: int | None = None, *args: Any, **kwargs: Any) -> nn.Embedding:
        self._require_transformer("resize_token_embeddings")
        embeddings = self.base_model.encoder.resize_token_embeddings(new_num_tokens, *args, **kwargs)
        self.config.encoder_config.vocab_size = embeddings.num_embeddings
        return embeddings

    def _set_gradient_checkpointing(self, enable: bool = True, *args: Any, **kwargs: Any) -> None:
        if enable:
            self._require_transformer("Gradient checkpointing")
        if self.config.encoder_type == "transformer":
            super()._set_gradient_checkpointing(enable, *args, **kwargs)

    def _require_transformer(self, feature: str) -> None:
        if self.config.encoder_type == "ngram":
            raise ValueError(
                f"{feature} is for transformer encoders. This model's n-gram encoder hashes each word's characters, "
                "and has no token embeddings, positions or layers. Do without it, or start from a transformer."
            )


class ECMAGModel(ECMAGPreTrainedModel):
    """The encoder and the branches. `pooler_output` is the branches' features, then any languages' logits."""

    _keys_to_ignore_on_load_unexpected = [r"^(heads|fusion|ngram_model)\."]  # noqa: RUF012

    def __init__(self, config: ECMAGConfig) -> None:
        super().__init__(config)
        self.encoder: Any = (
            NgramEncoder(config) if config.encoder_type == "ngram" else new_encoder(config.encoder_config)
        )
        names = [name for name in config.branches if not (name == "ngram" and config.ngram_config)]
        self.branches: Any = nn.ModuleDict({name: BRANCH_CLASSES[name](config) for name in names})
        self.language_reader = LanguageReader(config) if config.language_size else None
        self.post_init()
        self.freeze_encoder()

    def freeze_encoder(self) -> None:
        """Let only the part of the encoder that `config.trainable_encoder_layers` names train."""
        count = self.config.trainable_encoder_layers
        self.encoder.requires_grad_(count < 0 or (count > 0 and self.config.encoder_type == "ngram"))
        if count > 0 and self.config.encoder_type == "transformer":
            layers_of(self.encoder)[-count:].requires_grad_(True)
        if self.language_reader:
            self.language_reader.requires_grad_(False)  # sentiment labels cannot teach it

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        # A frozen encoder has no dropout, so that its cached states are the ones it would give.
        if mode and not any(weight.requires_grad for weight in self.encoder.parameters()):
            self.encoder.eval()
        return self

    def get_input_embeddings(self) -> nn.Module:
        is_ngram = self.config.encoder_type == "ngram"
        return self.encoder.word_embeddings if is_ngram else self.encoder.get_input_embeddings()

    def set_input_embeddings(self, value: nn.Module) -> None:
        self._require_transformer("set_input_embeddings")
        self.encoder.set_input_embeddings(value)

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        encoder_states: Tensor | None = None,
        output_hidden_states: bool | None = None,
        output_attentions: bool | None = None,
        token_type_ids: Tensor | None = None,
        position_ids: Tensor | None = None,
        inputs_embeds: Tensor | None = None,
        character_ids: Tensor | None = None,
    ) -> BaseModelOutputWithPooling:
        """`encoder_states`, an earlier `last_hidden_state` with its mask, stands in for `input_ids`.

        `character_ids` is for the classifier's n-gram model, and is not read here.
        """
        inputs = {"token_type_ids": token_type_ids, "position_ids": position_ids, "inputs_embeds": inputs_embeds}
        inputs = {name: tensor for name, tensor in inputs.items() if tensor is not None}
        for name in inputs:
            self._require_transformer(name)
        if sum(tensor is not None for tensor in (input_ids, inputs_embeds)) != 1 and encoder_states is None:
            raise ValueError("Pass one of input_ids, inputs_embeds and encoder_states.")
        if output_hidden_states is None:
            output_hidden_states = self.config.output_hidden_states
        if output_attentions is None:
            output_attentions = self.config.output_attentions

        mask, layers, attentions = None if attention_mask is None else attention_mask.bool(), None, None
        if mask is None and encoder_states is None and input_ids is not None:
            mask = input_ids != self.config.pad_token_id
        if encoder_states is not None:
            states = encoder_states.to(self.dtype)
        elif self.config.encoder_type == "ngram":
            states, mask = self.encoder(input_ids, mask)
            layers = (states,) if output_hidden_states else None
        else:
            if mask is not None and not counts_own_positions(self.encoder):
                inputs.setdefault("position_ids", (positions_of(mask) - left_padding(mask)).clamp(min=0))
            encoded = self.encoder(
                input_ids=input_ids,
                attention_mask=None if mask is None else mask.long(),
                output_hidden_states=output_hidden_states,
                output_attentions=output_attentions,
                return_dict=True,
                **inputs,
            )
            states, layers, attentions = encoded.last_hidden_state, encoded.hidden_states, encoded.attentions
        return BaseModelOutputWithPooling(states, self._read(states, mask), layers, attentions)

    def _read(self, states: Tensor, mask: Mask) -> Tensor:
        if mask is not None and self.config.encoder_type == "transformer":
            # The branches expect any padding on the right.
            shifted = positions_of(mask) + left_padding(mask)
            states = take(states, torch.where(shifted < mask.shape[1], shifted, 0))
            mask = positions_of(mask) < mask.sum(1, keepdim=True)
        words, rest = states[..., : self.config.hidden_size], states[..., self.config.hidden_size :]
        language, ngrams = rest[..., : self.config.language_size], rest[..., self.config.language_size :]
        features = [branch(ngrams if name == "ngram" else words, mask) for name, branch in self.branches.items()]
        if self.language_reader:
            features.append(self.language_reader(language, mask))
        return torch.cat(features, 1)


class ECMAGForSequenceClassification(ECMAGPreTrainedModel):
    """Each branch predicts the label, and a dense layer fuses the predictions."""

    # The loss is a mean, which Trainer must scale for gradient accumulation.
    accepts_loss_kwargs = False

    def __init__(self, config: ECMAGConfig) -> None:
        super().__init__(config)
        self.ecmag = ECMAGModel(config)
        self.ngram_model: Any = ECMAGForSequenceClassification(config.ngram_config) if config.ngram_config else None
        self.classifier: Any = self._new_output_layers()
        self.register_state_dict_post_hook(save_without_prefix)
        self.register_load_state_dict_pre_hook(load_without_prefix)
        self.post_init()
        self.freeze_encoder()

    @property
    def heads(self) -> Any:
        """Each branch's output layer, by the branch's name."""
        return self.classifier.heads

    @property
    def fusion(self) -> Fusion:
        """The layer over the branches' predictions."""
        return self.classifier.fusion

    def freeze_encoder(self) -> None:
        """Let only the part of the encoder that `config.trainable_encoder_layers` names train."""
        self.ecmag.freeze_encoder()
        if self.ngram_model:
            self.ngram_model.requires_grad_(False)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        if self.ngram_model:
            self.ngram_model.eval()
        return self

    def reset_labels(self, labels: list[str]) -> None:
        """Take on new labels, with new output layers and no calibration."""
        self.config.id2label = dict(enumerate(labels))
        self.config.label2id = {label: index for index, label in enumerate(labels)}
        self.config.problem_type = None
        self.config.forget_calibration()
        self.classifier = self._new_output_layers().to(self.device, self.dtype).train(self.training)
        self.classifier.apply(self._init_weights)

    def _new_output_layers(self) -> OutputLayers:
        sizes = {name: branch.output_size for name, branch in self.ecmag.branches.items()}
        if self.ngram_model:
            sizes["ngram"] = (1 + len(self.ngram_model.heads)) * self.ngram_model.config.num_labels
        return OutputLayers(self.config, sizes)

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        labels: Tensor | None = None,
        encoder_states: Tensor | None = None,
        output_hidden_states: bool | None = None,
        output_attentions: bool | None = None,
        output_branch_logits: bool = False,
        output_language_logits: bool = False,
        token_type_ids: Tensor | None = None,
        position_ids: Tensor | None = None,
        inputs_embeds: Tensor | None = None,
        character_ids: Tensor | None = None,
    ) -> ECMAGClassifierOutput:
        if labels is not None and self.config.problem_type is None:
            self.config.problem_type = infer_problem_type(labels, self.config.num_labels)
        inputs = {
            "input_ids": input_ids,
            "attention_mask": attention_mask,
            "encoder_states": encoder_states,
            "token_type_ids": token_type_ids,
            "position_ids": position_ids,
            "inputs_embeds": inputs_embeds,
            "output_hidden_states": self.config.output_hidden_states
            if output_hidden_states is None
            else output_hidden_states,
            "output_attentions": self.config.output_attentions if output_attentions is None else output_attentions,
        }
        outputs = self._classify_with_ngrams(inputs, character_ids) if self.ngram_model else self._classify(inputs)
        return ECMAGClassifierOutput(
            loss=None if labels is None else mean_loss(outputs.logits, labels, self.config.problem_type),
            logits=outputs.logits,
            hidden_states=outputs.hidden_states,
            attentions=outputs.attentions,
            branch_logits=outputs.branch_logits if output_branch_logits else None,
            language_logits=outputs.language_logits if output_language_logits else None,
        )

    def _classify(self, inputs: dict[str, Any], ngram_answers: Any = None) -> Any:
        config, encoded = self.config, self.ecmag(**inputs, return_dict=True)
        features, languages = encoded.pooler_output, None
        if ngram_answers is not None:
            evidence = torch.cat([ngram_answers.logits.log_softmax(1), ngram_answers.branch_logits.flatten(1)], 1)
            features = torch.cat([features, evidence.to(features.dtype)], 1)
            languages = ngram_answers.language_logits
        elif config.languages:
            features, languages = features[:, : -len(config.languages)], features[:, -len(config.languages) :]
        logits, votes = self.classifier(features, chooses_one_label=config.chooses_one_label)
        if languages is not None and config.chooses_one_label and "other_language" in config.labels:
            logits = follow_language(logits, languages, config)
        if config.logit_offsets is not None:
            logits = logits + logits.new_tensor(config.logit_offsets)
        logits = logits / config.temperature
        return ECMAGClassifierOutput(None, logits, encoded.hidden_states, encoded.attentions, votes, languages)

    def _classify_with_ngrams(self, inputs: dict[str, Any], character_ids: Tensor | None) -> Any:
        """Ask the n-gram model first, and leave to it the comments that it is sure of."""
        if character_ids is None:
            raise ValueError("This model's n-gram branch reads character_ids. Pass it all of the tokenizer's outputs.")
        with torch.no_grad():
            answers = self.ngram_model._classify({"input_ids": character_ids, "output_hidden_states": False})
        if self.training or self.config.sure_confidence is None or self.fusion.is_tuned:
            return self._classify(inputs, answers)

        is_unsure = answers.logits.softmax(1).amax(1) < self.config.sure_confidence
        wants_layers = inputs["output_hidden_states"] or inputs["output_attentions"]
        is_read = torch.ones_like(is_unsure) if wants_layers else is_unsure
        if torch.jit.is_tracing():  # a graph always runs the encoder, so it needs one comment at least
            is_read = is_read | (torch.arange(is_read.shape[0]) == 0)
        elif not is_read.any():
            return answers
        rows = is_read.nonzero()[:, 0]
        read = self._classify(_take_rows(inputs, rows), ECMAGClassifierOutput(**_take_rows(answers, rows)))
        for name in ("logits", "branch_logits"):
            everyone = answers[name].index_copy(0, rows, read[name].to(answers[name].dtype))
            read[name] = torch.where(is_unsure.view(-1, *[1] * (everyone.ndim - 1)), everyone, answers[name])
        read.language_logits = answers.language_logits
        return read


def _take_rows(batch: Any, rows: Tensor) -> dict[str, Any]:
    # One row of position_ids may stand for the whole batch.
    return {
        name: value[rows] if isinstance(value, Tensor) and (name != "position_ids" or len(value) > 1) else value
        for name, value in batch.items()
    }


ECMAGModel.register_for_auto_class("AutoModel")
ECMAGForSequenceClassification.register_for_auto_class("AutoModelForSequenceClassification")

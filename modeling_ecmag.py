"""ECMAG: an encoder read by a CNN branch and an attention and Bi-GRU branch, whose predictions are fused."""

from dataclasses import dataclass
from typing import Any, Self

import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, PreTrainedModel
from transformers import initialization as init
from transformers.modeling_outputs import BaseModelOutputWithPooling, SequenceClassifierOutput
from transformers.utils import can_return_tuple

from .configuration_ecmag import OTHER_LANGUAGES, ECMAGConfig
from .ngram_encoder import EvidenceTable, NgramEncoder

# Which positions of a batch are real, with any padding on the right. None says that all are, which is faster.
Mask = Tensor | None


class CNNT(nn.Module):
    """Filters of several widths, each max-pooled over the comment, then a dense layer."""

    def __init__(self, config: ECMAGConfig) -> None:
        super().__init__()
        self.output_size = config.cnn_hidden_size
        self.filters = nn.ModuleList(
            nn.Conv1d(config.hidden_size, config.num_filters, width) for width in config.filter_sizes
        )
        self.widths = config.filter_sizes
        self.dropout = nn.Dropout(config.dropout)
        self.dense = nn.Linear(config.num_filters * len(config.filter_sizes), self.output_size)

    def forward(self, states: Tensor, mask: Mask) -> Tensor:
        length = traced_length(states)
        # The zeros give a comment that is shorter than a filter its one window.
        states = nn.functional.pad(masked(states, mask), (0, 0, 0, max(self.widths) - 1))
        pooled = []
        for width, convolution in zip(self.widths, self.filters, strict=True):
            responses = convolution(states[:, : length.clamp(min=width)].transpose(1, 2)).transpose(1, 2)
            if mask is not None:
                last_start = (mask.sum(1, keepdim=True) - width).clamp(min=0)
                responses = masked(responses, torch.arange(responses.shape[1], device=mask.device) <= last_start)
            pooled.append(responses.amax(1))
        return self.dense(self.dropout(torch.cat(pooled, 1).relu())).relu()


class MHGRU(nn.Module):
    """Multi-head self-attention, then a GRU in each direction."""

    def __init__(self, config: ECMAGConfig) -> None:
        super().__init__()
        self.output_size = 2 * config.gru_hidden_size
        self.heads, self.head_size = config.attention_heads, config.attention_size // config.attention_heads
        self.window, self.residual = config.attention_window, config.attention_residual
        self.query_key_value = nn.Linear(config.hidden_size, 3 * config.attention_size)
        self.projection = nn.Linear(config.attention_size, config.gru_input_size)
        # Two one-way GRUs skip the padding without packed sequences, which are slow and hard to export.
        self.forward_gru = nn.GRU(config.gru_input_size, config.gru_hidden_size, batch_first=True)
        self.backward_gru = nn.GRU(config.gru_input_size, config.gru_hidden_size, batch_first=True)

    def forward(self, states: Tensor, mask: Mask) -> Tensor:
        sequence = self._attend(states, mask) if self.window is None else self._attend_in_blocks(states, mask)
        if self.residual:
            sequence = sequence + states
        if mask is None:
            return torch.cat([self.forward_gru(sequence)[1][0], self.backward_gru(sequence.flip(1))[1][0]], 1)
        last = (mask.sum(1, keepdim=True) - 1).clamp(min=0)
        backwards = take(sequence, (last - torch.arange(mask.shape[1], device=mask.device)).clamp(min=0))
        both = torch.cat([self.forward_gru(sequence)[0], self.backward_gru(backwards)[0]], 2)
        return take(both, last)[:, 0]

    def _attend(self, states: Tensor, mask: Mask) -> Tensor:
        batch, length, _ = states.shape
        # ONNX Runtime adds a dense layer's bias for free only to a flat list of vectors.
        heads = self.query_key_value(states.flatten(0, 1)).view(batch, length, 3, self.heads, self.head_size)
        query, key, value = heads.permute(2, 0, 3, 1, 4).unbind()
        penalties = None if mask is None else torch.where(mask, 0, -torch.inf).to(query.dtype)[:, None, None]
        attended = nn.functional.scaled_dot_product_attention(query, key, value, attn_mask=penalties)
        return self.projection(attended.transpose(1, 2).reshape(batch * length, -1)).view(batch, length, -1)

    def _attend_in_blocks(self, states: Tensor, mask: Mask) -> Tensor:
        batch, length, width = states.shape
        size = traced_length(states).clamp(max=self.window)
        spare = (size - length % size) % size
        blocks = nn.functional.pad(states, (0, 0, 0, spare)).reshape(-1, size, width)
        real = states.new_ones(batch, length).bool() if mask is None else mask
        # A block of padding alone must still have something to attend to.
        masks = nn.functional.pad(real, (0, spare)).reshape(-1, size) | (torch.arange(size, device=real.device) == 0)
        return self._attend(blocks, masks).reshape(batch, length + spare, -1)[:, :length]


class NgramBranch(nn.Module):
    """A linear model over the comment's character n-grams, scaled to unit length as TF-IDF is."""

    def __init__(self, config: ECMAGConfig) -> None:
        super().__init__()
        self.output_size = config.ngram_size

    def forward(self, states: Tensor, mask: Mask) -> Tensor:
        totals = masked(states, mask).sum(1)
        return totals[:, :-1] * totals[:, -1:].detach().clamp(min=0.01).rsqrt()


class LanguageReader(nn.Module):
    """Each language's logit, from the words' strongest and mean signs: one Tamil verb makes English words Tamil."""

    SIGNS = 16

    def __init__(self, config: ECMAGConfig) -> None:
        super().__init__()
        self.signs = nn.Linear(config.language_size, self.SIGNS)
        self.head = nn.Linear(2 * self.SIGNS, len(config.languages))

    def forward(self, states: Tensor, mask: Mask) -> Tensor:
        signs = masked(self.signs(states).relu(), mask)
        mean = signs.mean(1) if mask is None else signs.sum(1) / mask.sum(1, keepdim=True)
        return self.head(torch.cat([signs.amax(1), mean], 1))


BRANCH_CLASSES: dict[str, Any] = {"cnnt": CNNT, "mhgru": MHGRU, "ngram": NgramBranch}


def masked(sequence: Tensor, mask: Mask) -> Tensor:
    """The vectors, with zeros for padding."""
    return sequence if mask is None else sequence * mask[..., None]


def traced_length(sequence: Tensor) -> Any:
    """The number of positions, as a tensor: an export would fix the result of Python's `min` or `max`."""
    return torch.zeros((), dtype=torch.long, device="cpu") + sequence.shape[1]


def take(sequence: Tensor, positions: Tensor) -> Tensor:
    """Each comment's vectors at its own `positions`."""
    return sequence.gather(1, positions[..., None].expand(-1, -1, sequence.shape[2]))


class Fusion(nn.Linear):
    """The dense layer over the branches' concatenated predictions."""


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
    def from_encoder(cls, name_or_path: str, **settings: Any) -> Self:
        """New branches on a pretrained transformer, such as FacebookAI/xlm-roberta-base. Takes ECMAGConfig's fields."""
        encoder_config = AutoConfig.from_pretrained(name_or_path, trust_remote_code=False)
        config = ECMAGConfig(encoder_config=encoder_config, **settings)
        model = cls(config)
        model.base_model.encoder = AutoModel.from_pretrained(
            name_or_path,
            config=config.encoder_config,
            add_pooling_layer=False,
            dtype=torch.float32,
            use_safetensors=True,
            trust_remote_code=False,
        )
        config.encoder_config = model.base_model.encoder.config
        config.encoder_config.name_or_path = ""  # a local path must not travel with the checkpoint
        model.base_model.freeze_encoder()
        return model.eval()

    @classmethod
    def from_pretrained(cls, *args: Any, **kwargs: Any) -> Any:
        loaded = super().from_pretrained(*args, **kwargs)
        # Loading replaces every parameter with one that trains.
        (loaded[0] if isinstance(loaded, tuple) else loaded).base_model.freeze_encoder()
        return loaded


class ECMAGModel(ECMAGPreTrainedModel):
    """The encoder and the branches. `pooler_output` is the branches' features, then any languages' logits."""

    def __init__(self, config: ECMAGConfig) -> None:
        super().__init__(config)
        if config.encoder_type == "ngram":
            self.encoder: Any = NgramEncoder(config)
        else:
            self.encoder = AutoModel.from_config(config.encoder_config, add_pooling_layer=False)
        self.branches: Any = nn.ModuleDict({name: BRANCH_CLASSES[name](config) for name in config.branches})
        self.language_reader = LanguageReader(config) if config.languages else None
        self.post_init()
        self.freeze_encoder()

    def freeze_encoder(self) -> None:
        """Let only the part of the encoder that `config.trainable_encoder_layers` names train."""
        count = self.config.trainable_encoder_layers
        self.encoder.requires_grad_(count < 0 or (count > 0 and self.config.encoder_type == "ngram"))
        if count > 0 and self.config.encoder_type == "transformer":
            self.encoder.encoder.layer[-count:].requires_grad_(True)
        if self.language_reader:
            self.language_reader.requires_grad_(False)  # sentiment labels cannot teach it

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        # A frozen encoder has no dropout, so that its cached states are the ones it would give.
        self.encoder.train(mode and self.config.trainable_encoder_layers != 0)
        return self

    def get_input_embeddings(self) -> nn.Module:
        is_ngram = self.config.encoder_type == "ngram"
        return self.encoder.word_embeddings if is_ngram else self.encoder.get_input_embeddings()

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        encoder_states: Tensor | None = None,
        output_hidden_states: bool = False,
        output_attentions: bool = False,
    ) -> BaseModelOutputWithPooling:
        """`encoder_states`, an earlier `last_hidden_state` with its mask, stands in for `input_ids`."""
        layers = attentions = None
        if encoder_states is not None:
            states = encoder_states.to(self.dtype)
            mask = None if attention_mask is None else attention_mask.bool()
        elif input_ids is None:
            raise ValueError("Pass input_ids or encoder_states.")
        else:
            mask = input_ids != self.config.pad_token_id if attention_mask is None else attention_mask.bool()
            if self.config.encoder_type == "ngram":
                states, mask = self.encoder(input_ids, mask)
                layers = (states,) if output_hidden_states else None
            else:
                encoded = self.encoder(
                    input_ids, mask, output_hidden_states=output_hidden_states, output_attentions=output_attentions
                )
                states, layers, attentions = encoded.last_hidden_state, encoded.hidden_states, encoded.attentions
        return BaseModelOutputWithPooling(states, self._read(states, mask), layers, attentions)

    def _read(self, states: Tensor, mask: Mask) -> Tensor:
        if mask is not None and self.config.encoder_type == "transformer":
            # The branches expect any padding on the right.
            positions = torch.arange(mask.shape[1], device=mask.device)
            left_padding = (mask.long().cumsum(1) == 0).sum(1, keepdim=True)
            shifted = positions + left_padding
            states = take(states, torch.where(shifted < mask.shape[1], shifted, 0))
            mask = positions < mask.sum(1, keepdim=True)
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
        self.dropout = nn.Dropout(config.dropout)
        self._add_output_layers()
        self.post_init()

    def reset_labels(self, labels: list[str]) -> None:
        """Take on new labels, with new output layers and no calibration."""
        self.config.id2label = dict(enumerate(labels))
        self.config.label2id = {label: index for index, label in enumerate(labels)}
        self.config.logit_offsets, self.config.temperature = None, 1.0
        self._add_output_layers()
        for layer in [*self.heads.values(), self.fusion]:
            self._init_weights(layer.to(self.device, self.dtype))

    def _add_output_layers(self) -> None:
        count = self.config.num_labels
        self.heads: Any = nn.ModuleDict(
            {name: nn.Linear(branch.output_size, count) for name, branch in self.ecmag.branches.items()}
        )
        self.fusion = Fusion(len(self.heads) * count, count)

    @can_return_tuple
    def forward(
        self,
        input_ids: Tensor | None = None,
        attention_mask: Tensor | None = None,
        labels: Tensor | None = None,
        encoder_states: Tensor | None = None,
        output_hidden_states: bool = False,
        output_attentions: bool = False,
        output_branch_logits: bool = False,
        output_language_logits: bool = False,
    ) -> ECMAGClassifierOutput:
        outputs = self.ecmag(
            input_ids, attention_mask, encoder_states, output_hidden_states, output_attentions, return_dict=True
        )
        sizes = [head.in_features for head in self.heads.values()]
        features = outputs.pooler_output[:, : sum(sizes)].split(sizes, 1)
        votes = [
            # The n-gram branch has one feature a label, and dropping it would drop the label.
            head(part if name == "ngram" else self.dropout(part)).log_softmax(1)
            for (name, head), part in zip(self.heads.items(), features, strict=True)
        ]
        logits = self.fusion(torch.cat(votes, 1))
        languages = outputs.pooler_output[:, sum(sizes) :] if self.config.languages else None
        if languages is not None and "other_language" in self.config.label2id:
            logits = self._follow_language(logits, languages)
        if self.config.logit_offsets is not None:
            logits = logits + logits.new_tensor(self.config.logit_offsets)
        logits = logits / self.config.temperature
        return ECMAGClassifierOutput(
            loss=None if labels is None else nn.functional.cross_entropy(logits.float(), labels),
            logits=logits,
            hidden_states=outputs.hidden_states,
            attentions=outputs.attentions,
            branch_logits=torch.stack(votes, 1) if output_branch_logits else None,
            language_logits=languages if output_language_logits else None,
        )

    def _follow_language(self, logits: Tensor, languages: Tensor) -> Tensor:
        """Put other_language as far above the best sentiment as the best foreign language is above the best of ours.

        Fusion's own logit for that label is added to this, so fine-tuning can still change what the label means.
        """
        foreign = [index for index, name in enumerate(self.config.languages) if name in OTHER_LANGUAGES]
        ours = [index for index, name in enumerate(self.config.languages) if name not in OTHER_LANGUAGES]
        # A sentiment's label says nothing of the language, so it sends no gradient there.
        margin = (languages[:, foreign].amax(1) - languages[:, ours].amax(1)).detach()
        is_other = logits.new_tensor([label == "other_language" for label in self.config.labels])
        best = logits.masked_fill(is_other.bool(), -torch.inf).amax(1)
        return logits + is_other * (best + margin)[:, None]


ECMAGModel.register_for_auto_class("AutoModel")
ECMAGForSequenceClassification.register_for_auto_class("AutoModelForSequenceClassification")

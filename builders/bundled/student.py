"""A bundled model: a small ECMAG whose n-gram branch starts as the SVMs, and which learns the teacher's answers."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from ecmag.builders.bundled.corpus import Corpus
from ecmag.builders.bundled.designs import Course, config_of
from ecmag.builders.bundled.evenness import Unevenness
from ecmag.builders.bundled.lesson import Lesson
from ecmag.builders.bundled.linear import LinearModel
from ecmag.builders.bundled.optimisation import DEVICE, optimise, shuffled_batches
from ecmag.builders.bundled.table import MODEL_LANGUAGES, OUR_LANGUAGES, TASKS
from ecmag.modeling_ecmag import ECMAGForSequenceClassification

# Keeps the n-gram table's values below 1, where a usual learning rate can still fine-tune them.
EVIDENCE_SCALE = 0.1
# The weights of the further losses, beside that of the fused answer.
VOTES, LANGUAGE, EVENNESS = 0.1, 0.5, 10
# A short comment cannot spare a word.
WORD_DROPOUT, SHORT_COMMENT = 0.03, 5


def new_student(task: str, svm: LinearModel) -> ECMAGForSequenceClassification:
    """Random branches beside the task's linear model."""
    torch.manual_seed(0)
    model, count = ECMAGForSequenceClassification(config_of(task)), len(TASKS[task])
    # An n-gram that the SVMs never saw may still gain evidence, but adds nothing to a comment's length.
    table = np.column_stack([svm.evidence * EVIDENCE_SCALE, svm.squared_idf * EVIDENCE_SCALE**2])
    with torch.no_grad():
        model.ecmag.encoder.word_embeddings.weight.normal_(std=0.02)
        model.ecmag.encoder.ngram_embeddings.weight.copy_(torch.from_numpy(table))
        model.heads["ngram"].weight.copy_(torch.eye(model.config.num_labels, count))
        model.heads["ngram"].bias[:count] = torch.from_numpy(svm.bias)
        model.fusion.weight[count:] = 0  # where the language alone decides other_language
    return model.requires_grad_(True).to(DEVICE)


def distil(model: ECMAGForSequenceClassification, course: Course, lesson: Lesson, characters: list[str]) -> None:
    """Train the student on the teacher's probabilities."""
    corpus, encoder, rng = Corpus(lesson.parts), model.ecmag.encoder, np.random.default_rng(0)
    labels, languages = (torch.from_numpy(part).to(DEVICE) for part in lesson.answers)
    unevenness = Unevenness(model.config, characters)

    def loss(rows: Tensor) -> Tensor:
        states, mask = corpus.encode(encoder, rows)
        kept = torch.rand_like(states[..., :1]) >= WORD_DROPOUT * (mask.sum(1) > SHORT_COMMENT)[:, None, None]
        outputs = model(
            encoder_states=states * kept, attention_mask=mask, output_branch_logits=True, output_language_logits=True
        )
        wanted = labels[rows]
        total = cross_entropy(outputs.logits[:, : wanted.shape[1]], wanted)
        if model.config.languages:
            total = total + LANGUAGE * _language_loss(outputs.language_logits, languages[rows])
            total = total + EVENNESS * unevenness(encoder)
            foreign = languages[rows, len(OUR_LANGUAGES) : len(MODEL_LANGUAGES)].sum(1, keepdim=True)
            wanted = torch.cat([(1 - foreign) * wanted, foreign], 1)
        # Each branch learns to answer alone too, or its vote in an explanation would mean nothing.
        total = total - VOTES * (outputs.branch_logits.mean(1) * wanted).sum(1).mean()
        return total * len(rows) / course.batch_size

    branches = [weight for name, weight in model.named_parameters() if ".encoder." not in name]
    groups = [
        {"params": branches, "lr": course.branch_rate, "weight_decay": 0.01},
        {"params": encoder.word_embeddings.parameters(), "lr": course.word_rate, "weight_decay": 0.03},
        {"params": encoder.ngram_embeddings.parameters(), "lr": course.evidence_rate, "weight_decay": 0},
    ]
    batches = [rows for _ in range(course.epochs) for rows in shuffled_batches(corpus.lengths, course.batch_size, rng)]
    model.train()
    optimise(groups, batches, loss)
    model.eval()


def _language_loss(logits: Tensor, wanted: Tensor) -> Tensor:
    """A comment with no language may be given any of ours, so that it keeps its sentiment."""
    each = logits.log_softmax(1)
    any_of_ours = each[:, : len(OUR_LANGUAGES)].logsumexp(1, keepdim=True)
    return -(torch.cat([each, any_of_ours], 1) * wanted).sum(1).mean()
